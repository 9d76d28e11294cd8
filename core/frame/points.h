// What a bake produces of things that are made of many points: deformables, particles and liquids.
#pragma once

#include <string>
#include <vector>

#include <memory>
#include "core/geometry/flexible_mesh.h"

namespace kiln {

struct RenderSurface;

enum class DeformableKind : std::uint8_t { kRope, kCloth, kSoftBody, kShell };

// As it is shown, which for a soft body is its display mesh.
struct ShotDeformable {
  std::string name;
  DeformableKind kind = DeformableKind::kCloth;
  std::uint32_t material = 0;
  std::uint32_t points = 0;                     // before it tears
  std::vector<Triangle> triangles;              // before it tears; none for a rope
  std::vector<std::uint32_t> strand_starts;     // of a rope, and one past its last point
  double width = 0;                             // a rope's diameter, or a cloth's thickness
  std::shared_ptr<const RenderSurface> render;  // or null, to show `triangles` as they are
};

struct DeformableSample {
  std::vector<Vec3> points, velocities;  // in the world; ShotDeformable::points and one more for each split
  std::vector<Split> splits;             // all so far, in order
  Vec3 pin_force;                        // on all of its pins together, in newtons
  bool asleep = false;
  bool present = true;  // false once it has left the kill bounds; its points then stay where they were

  bool operator==(const DeformableSample&) const = default;
};

enum class ParticleKind : std::uint8_t { kPlain, kFire, kLiquid };

struct ShotParticles {
  std::string name;
  ParticleKind kind = ParticleKind::kPlain;
  std::uint32_t material = 0;
  bool has_surface = false;

  // Into Shot::shapes, if the particles are drawn as debris; see debris.h.
  std::vector<std::uint32_t> debris_shapes;
  std::uint32_t debris_seed = 0;

  bool is_debris() const { return !debris_shapes.empty(); }
};

// The lists are as long as `ids`. `temperatures` and `turns` may instead be empty, in every frame of a bake.
struct ParticleSample {
  std::vector<std::uint64_t> ids;  // rising, and never used again
  std::vector<Vec3> positions, velocities;
  std::vector<double> widths;
  std::vector<double> temperatures;  // K
  std::vector<double> ages;          // as a share of the lifetime; 0 for a particle that never dies
  TriangleMesh surface;              // of a liquid, wound outward
  std::vector<double> turns;         // of debris: the radians that each has tumbled through since its birth

  bool operator==(const ParticleSample& other) const {
    return ids == other.ids && positions == other.positions && velocities == other.velocities &&
           widths == other.widths && temperatures == other.temperatures && ages == other.ages && turns == other.turns &&
           surface.vertices == other.surface.vertices && surface.triangles == other.surface.triangles;
  }
};

}  // namespace kiln
