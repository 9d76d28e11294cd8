// The mass of a body in a file with physics, by the rules of UsdPhysics: what a node states overrules what is below it,
// and where colliders overlap, each counts in full.
#pragma once

#include "core/build/physics/collider_shapes.h"

namespace kiln {

// In the scene's units, and in the frame of the pivot. All is finite.
struct BodyMass {
  double mass = 0;
  Vec3 centre;
  Mat3 inertia;

  // What the file makes infinite.
  bool cannot_slide = false;
  std::array<bool, 3> cannot_turn{};  // about each of `axes`
  Quat axes;
};

struct MassSource {
  const PhysicsFile& file;
  ColliderShapes& shapes;
  double unit, size;     // the file's unit in the scene's, without and with the import's scale
  double metres;         // in the scene's unit
  double usual_density;  // where the file gives none
};

// `placement` is from the frame of the body's node, in the file's unit and axes.
BodyMass mass_of(const PhysicsFile::Mass& given, const Affine& placement, std::span<const PlacedCollider> colliders,
                 const MassSource& source);

}  // namespace kiln
