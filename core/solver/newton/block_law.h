// The law of one block as the augmented Lagrangian sees it: a projection of y = L - penalty u onto the impulses that
// the block allows, with the bound on friction held fixed.
#pragma once

#include "core/math/mat3.h"

namespace kiln {

struct BlockLaw {
  double low = 0, high = kInfinity;  // along the normal
  double radius = 0;                 // across it
  double softness = 1;               // 1 / (1 + penalty compliance)

  Vec3 project(const Vec3& y) const {
    const double across = y.y * y.y + y.z * y.z, shrink = across <= radius * radius ? 1
                                                          : radius > 0              ? radius / std::sqrt(across)
                                                                                    : 0;
    return {std::clamp(y.x * softness, low, high), y.y * shrink, y.z * shrink};
  }

  // The slope of `project` at y. Where y is outside the set, the true slope is zero toward the boundary, and Newton
  // steps with it overshoot. It is blended here by how far inside the boundary the `expected` impulse lies.
  Mat3 slope(const Vec3& y, const Vec3& expected) const {
    Mat3 result;
    const double bound = std::clamp(y.x * softness, low, high), inside = std::clamp(expected.x, low, high);
    if (y.x * softness > low && y.x * softness < high) {
      result.x.x = softness;
    } else if (inside != bound) {
      result.x.x = (inside - bound) / (inside - y.x);
    }
    if (radius <= 0) return result;
    const Vec3 across{0, y.y, y.z};
    const double size = length(across);
    if (size < radius) return result + diagonal({0, 1, 1});
    const Vec3 direction = across / size, guess{0, expected.y, expected.z};
    const Vec3 share = guess / std::max(radius, length(guess));
    return result + (diagonal({0, 1, 1}) - (outer(share, direction) + outer(direction, share)) * 0.5) * (radius / size);
  }
};

}  // namespace kiln
