#pragma once

#include "core/geometry/shape.h"

namespace kiln {

// At a density of 1, in the shape's frame.
struct MassProperties {
  double volume = 0;
  Vec3 centre;
  Mat3 inertia;  // about the centre
};

// Exact for each part. The parts of a compound add up, and a plane has no volume.
MassProperties mass_properties(const Shape& shape);

// inertia = R diagonal(moments) R', where R is `rotation`. It is the identity for a diagonal tensor.
struct PrincipalAxes {
  Vec3 moments;
  Quat rotation;
};

PrincipalAxes principal_axes(const Mat3& inertia);

}  // namespace kiln
