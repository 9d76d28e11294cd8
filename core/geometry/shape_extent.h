// The size of shapes.
#pragma once

#include "core/geometry/shape.h"

namespace kiln {

// Tight bounds of a shape at a pose. Planes are left out, so a lone plane's bounds are empty.
Aabb bounds_of(const Shape& shape, const Pose& pose = {});

// Along a unit direction, planes aside.
Vec3 farthest_point(const Shape& shape, const Vec3& direction);

// The radius of a ball about `centre` that holds the shape, planes aside.
double reach_from(const Vec3& centre, const Shape& shape);

// The shape at `factor` times its size, about its origin. The factor must be positive.
Shape scaled(Shape shape, double factor);

}  // namespace kiln
