// Shapes with a radius at each end, along y and centred on the origin. Each is the plainest that has those radii.
#pragma once

#include "core/geometry/shape.h"

namespace kiln {

Shape cone_shape(double radius, double top_radius, double half_height);

// The convex hull of two balls.
Shape capsule_shape(double radius, double top_radius, double half_length);

// The same shape, with its frame at `pose`.
Shape posed(Shape shape, const Pose& pose);

}  // namespace kiln
