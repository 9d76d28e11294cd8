#pragma once

#include "core/math/twist.h"

namespace kiln {

// The part of an acceleration that the one before it confirms: all of a steady load, and none of an impact. Only that
// part may be extrapolated into the next step, or an impact would act twice.
inline Vec3 steady_part(const Vec3& now, const Vec3& before) {
  constexpr double kGrowth = 1.25;  // chosen, so that a load which rises by up to a quarter a step still counts in full
  const double size = length_squared(now);
  return size > 0 ? now * std::clamp(kGrowth * dot(now, before) / size, 0.0, 1.0) : Vec3{};
}

inline Twist steady_part(const Twist& now, const Twist& before) {
  return {steady_part(now.linear, before.linear), steady_part(now.angular, before.angular)};
}

}  // namespace kiln
