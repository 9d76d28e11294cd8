// The exact part of a solid that lies under a plane.
#pragma once

#include "core/geometry/shape.h"

namespace kiln {

struct Submerged {
  double volume = 0;
  Vec3 moment;  // the centroid times the volume
};

// The part where dot(normal, point) <= level, in the primitive's frame. `normal` is a unit vector. A plane and a mesh
// that is not solid have none.
Submerged submerged_part(const Primitive& primitive, const Vec3& normal, double level);

}  // namespace kiln
