// The direction in which two convex pieces are farthest apart, or overlap least.
#pragma once

#include <optional>

#include "core/collision/closest.h"

namespace kiln {

struct Separation {
  Vec3 normal;     // unit, from a to b
  double gap = 0;  // along the normal; negative for an overlap
  // The point of a's surface that is nearest to b. The quick test for two boxes does not find it, and may also
  // understate the gap between boxes that are apart.
  std::optional<Vec3> on_a;
  Simplex simplex;
};

// `hint` and `start` are of a recent separation of the pair, or empty. `size` is the length that errors are measured
// against. Neither piece may be a plane.
Separation separation(const Convex& a, const Convex& b, const Vec3& hint, double size, const Simplex& start = {});

// The same without the quick test, so that on_a is always set.
Separation exact_separation(const Convex& a, const Convex& b, const Vec3& hint, double size, const Simplex& start = {});

}  // namespace kiln
