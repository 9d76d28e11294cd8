// Where a force acts, and when a moving point enters or leaves that place.
#pragma once

#include <array>

#include "core/scene/forces.h"

namespace kiln {

// A cubic Bezier curve, which stays within the bounds of its four points.
using Path = std::array<Vec3, 4>;

// The same region in coordinates whose origin is at `origin`.
constexpr Region seen_from(const Region& region, const Vec3& origin) {
  return {{region.box.low - origin, region.box.high - origin}, region.centre - origin, region.radius};
}

constexpr bool contains(const Region& region, const Vec3& point) {
  return contains(region.box, point) && length_squared(point - region.centre) <= square(region.radius);
}

constexpr bool overlaps(const Region& region, const Aabb& box) {
  if (!overlaps(region.box, box)) return false;
  return length_squared(max(box.low, min(region.centre, box.high)) - region.centre) <= square(region.radius);
}

// The first parameter in [from, 1] at which the path is inside the region, or outside it; or infinity. It is late by
// 1e-9 at most.
double first_inside(const Region& region, const Path& path, double from);
double first_outside(const Region& region, const Path& path, double from);

}  // namespace kiln
