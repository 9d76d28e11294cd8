#pragma once

#include "core/math/vec3.h"

namespace kiln {

// A linear and an angular velocity, or their rates of change, along world axes.
struct Twist {
  Vec3 linear, angular;

  constexpr Vec3 at(const Vec3& arm) const { return linear + cross(angular, arm); }
  constexpr bool operator==(const Twist&) const = default;
};

constexpr Twist operator+(const Twist& a, const Twist& b) { return {a.linear + b.linear, a.angular + b.angular}; }
constexpr Twist operator-(const Twist& a, const Twist& b) { return {a.linear - b.linear, a.angular - b.angular}; }
constexpr Twist operator*(const Twist& a, double k) { return {a.linear * k, a.angular * k}; }

}  // namespace kiln
