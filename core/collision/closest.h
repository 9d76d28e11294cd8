// Closest points on simple figures, and between any two convex cores.
#pragma once

#include <optional>

#include "core/collision/convex.h"

namespace kiln {

Vec3 closest_on_segment(const Segment& segment, const Vec3& point);

// From the closest point of `a` to that of `b`.
Segment closest_between(const Segment& a, const Segment& b);

// The closest point of any core but a hull's; `point` itself if it is inside.
Vec3 closest_on_core(const Convex& piece, const Vec3& point);

struct CoreDistance {
  Vec3 normal;  // unit, from a to b
  double distance = 0;
  Vec3 on_a;
};

// The Gilbert-Johnson-Keerthi search, starting along `guess`. Nothing if the cores are within `precision` of touching.
std::optional<CoreDistance> core_distance(const Convex& a, const Convex& b, const Vec3& guess, double precision);

}  // namespace kiln
