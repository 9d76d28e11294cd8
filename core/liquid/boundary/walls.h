// The surfaces near a particle, as a few planes that bound the space in which it is free. A thin wall therefore counts
// as solid all the way behind, and what it hides does not count at all.
#pragma once

#include "core/liquid/boundary/solids.h"
#include "core/liquid/kernel.h"

namespace kiln::liquid {

struct Wall {
  Vec3 normal;               // toward the particle
  double distance = 0;       // in spacings; negative within a solid
  double share = 1;          // of the plane that nearer ones leave to be seen
  double width = kInfinity;  // of the space between it and a wall that faces it
  WallDensity density;       // that it adds
  std::uint32_t piece = 0;   // of those that were searched
};

class WallFinder {
 public:
  WallFinder(const Solids& solids, double spacing) : solids_(solids), spacing_(spacing) {}

  // Prepares for points within the box, and tells whether any may have a wall.
  bool look_around(const Aabb& box);

  // Of a particle of this liquid, nearest first. They last until the next call.
  std::span<const Wall> walls_of(const Vec3& point, std::uint32_t liquid);

  // Whether a new particle may be put there. It misses a place that is deep within a solid mesh.
  bool has_room_at(const Vec3& point, std::uint32_t liquid);

  const Piece& piece_of(const Wall& wall) const { return pieces_[wall.piece]; }

  // Whether anything within reach of the point that was last asked about stands between it and another.
  bool hides(const Vec3& point, const Vec3& other) const;

 private:
  void find_near(const Vec3& point, std::uint32_t liquid);
  void find_densities();

  const Solids& solids_;
  double spacing_;
  std::vector<Piece> pieces_;
  std::vector<Wall> near_, behind_, walls_;
};

}  // namespace kiln::liquid
