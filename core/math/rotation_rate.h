// How the rate of a rotation vector r relates to the angular velocity of from_rotation_vector(r). Both are along the
// axes of the parent frame; for the axes of the turning frame, pass -r.
#pragma once

#include "core/math/vec3.h"

namespace kiln {

// Below this squared angle the series are exact to rounding, and the closed forms lose digits.
inline constexpr double kSmallTurnSquared = 1e-2;

inline Vec3 angular_velocity_of(const Vec3& r, const Vec3& rate) {
  const double s = length_squared(r);
  double first = 0.5 - s * (1.0 / 24 - s * (1.0 / 720 - s * (1.0 / 40320 - s * (1.0 / 3628800))));
  double second = 1.0 / 6 - s * (1.0 / 120 - s * (1.0 / 5040 - s * (1.0 / 362880)));
  if (s > kSmallTurnSquared) {
    const double angle = std::sqrt(s);
    first = (1 - math::cos(angle)) / s;
    second = (1 - math::sin(angle) / angle) / s;
  }
  const Vec3 across = cross(r, rate);
  return rate + across * first + cross(r, across) * second;
}

// The inverse of angular_velocity_of, for less than a whole turn.
inline Vec3 rotation_vector_rate(const Vec3& r, const Vec3& angular_velocity) {
  const double s = length_squared(r);
  double second = (1.0 / 12 + s * (1.0 / 720)) + s * s * (1.0 / 30240 + s * (1.0 / 1209600));
  if (s > kSmallTurnSquared) {
    const double half = std::sqrt(s) / 2;
    second = (1 - half / math::tan(half)) / s;
  }
  const Vec3 across = cross(r, angular_velocity);
  return angular_velocity - across * 0.5 + cross(r, across) * second;
}

}  // namespace kiln
