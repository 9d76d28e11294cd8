// Continuous collision detection for particles. Whatever the pressure did, no particle's path may pass through a body's
// surface, so it slides along what it hits.
#pragma once

#include "core/liquid/boundary/solids.h"

namespace kiln::liquid {

// A surface that stopped a particle.
struct Stop {
  Piece piece;
  Vec3 point, normal, velocity;
};

class ParticleSweep {
 public:
  // After Solids::aim.
  ParticleSweep(const Solids& solids, double spacing)
      : solids_(solids), spacing_(spacing), wall_move_(solids.farthest_move()) {}

  // The most by which a move can bring a particle nearer to any surface.
  double approach_of(const Vec3& move) const { return length(move) + wall_move_; }

  // Where a particle of this liquid ends that wants to go from one place to another.
  Vec3 follow(const Vec3& from, Vec3 to, std::uint32_t liquid);

  // Of the last path that was followed.
  std::span<const Stop> stops() const { return stops_; }
  // The solid whose two-sided triangles passed over it, since something else left it no way out; or kNone.
  std::uint32_t passed_by() const { return passed_by_; }

 private:
  struct Hit {
    Entry entry;
    std::size_t piece = 0;
  };

  std::optional<Hit> first_hit(const Vec3& from, const Vec3& to, bool only_fixed);
  Vec3 carried(const Hit& hit, const Vec3& from) const;

  const Solids& solids_;
  double spacing_, wall_move_;
  Aabb searched_;
  std::vector<Piece> before_, after_;
  std::vector<Stop> stops_;
  std::uint32_t liquid_ = 0, passed_by_ = kNone;
};

}  // namespace kiln::liquid
