// A brittle body under test: its lattice, what touches it, and the pieces that it comes to. All is in the frame of its
// pivot.
#pragma once

#include "core/build/fracture/cracked_solid.h"
#include "core/mesh/surface_index.h"
#include "core/peridynamics/loading.h"
#include "core/scene/scene.h"

namespace kiln {

struct BrokenBody {
  CrackedSolid solid;
  std::vector<Shape> colliders;   // by piece
  std::vector<Twist> velocities;  // by piece, at its centre of mass, against the whole
};

class Specimen {
 public:
  Specimen(const SceneDescription& scene, const BodyDescription& body, const BrittleBody& brittle);
  Specimen(const Specimen&) = delete;

  peridynamics::BrittleSolid& solid() { return solid_; }

  // The points of its surface that are within `reach` of another body, whose collider has that pose.
  std::vector<peridynamics::Touch> touches(const Collider& other, const Pose& pose, double reach) const;

  // Nothing if it is still in one piece, but for a crushed spot. Their colliders keep clear of the obstacles.
  std::optional<BrokenBody> pieces(std::span<const Convex> obstacles) const;

 private:
  const BrittleBody brittle_;
  Shape shape_, display_;
  TriangleMesh surface_;
  SurfaceIndex index_{surface_};
  peridynamics::Lattice lattice_;
  peridynamics::BrittleSolid solid_;
};

// A break that takes fewer points than this off a body is not shown, and a piece with fewer is dust, which breaks no
// further.
inline constexpr std::size_t kFewestBrokenPoints = 30;

}  // namespace kiln
