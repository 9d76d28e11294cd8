#pragma once

#include "core/math/mat3.h"

namespace kiln {

struct Quat {
  double x = 0, y = 0, z = 0, w = 1;

  constexpr Vec3 vector() const { return {x, y, z}; }
  constexpr bool operator==(const Quat&) const = default;
};

constexpr Quat make_quat(const Vec3& v, double w) { return {v.x, v.y, v.z, w}; }
constexpr Quat operator-(const Quat& q) { return {-q.x, -q.y, -q.z, -q.w}; }
constexpr Quat conjugate(const Quat& q) { return {-q.x, -q.y, -q.z, q.w}; }
constexpr double dot(const Quat& a, const Quat& b) { return dot(a.vector(), b.vector()) + a.w * b.w; }

// First b, then a.
constexpr Quat operator*(const Quat& a, const Quat& b) {
  const Vec3 u = a.vector(), v = b.vector();
  return make_quat(v * a.w + u * b.w + cross(u, v), a.w * b.w - dot(u, v));
}

inline Quat normalized(const Quat& q) {
  const double size = std::sqrt(dot(q, q));
  return make_quat(q.vector() / size, q.w / size);
}

constexpr Vec3 rotate(const Quat& q, const Vec3& v) {
  const Vec3 t = cross(q.vector(), v) * 2;
  return v + t * q.w + cross(q.vector(), t);
}
constexpr Vec3 unrotate(const Quat& q, const Vec3& v) { return rotate(conjugate(q), v); }

constexpr Mat3 to_matrix(const Quat& q) {
  const auto [x, y, z, w] = q;
  return {{1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)},
          {2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)},
          {2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)}};
}

inline bool is_finite(const Quat& q) { return is_finite(q.vector()) && std::isfinite(q.w); }

Quat to_quat(const Mat3& rotation);
Quat about_axis(const Vec3& unit_axis, double radians);
Quat about_axis_degrees(const Vec3& unit_axis, double degrees);  // exact at multiples of 180
Quat rotation_between(const Vec3& unit_from, const Vec3& unit_to);

// A rotation vector is the axis times the angle in radians. The way back takes the short arc.
inline Quat from_rotation_vector(const Vec3& v) {
  const double s = length_squared(v) / 4;  // the half angle, squared
  if (s > 1e-3) return about_axis(normalized(v), length(v));
  // Most turns in a step are small, and there these series are exact to rounding.
  const double sinc = 1 - s * (1.0 / 6 - s * (1.0 / 120 - s * (1.0 / 5040)));
  return make_quat(v * (sinc / 2), 1 - s * (0.5 - s * (1.0 / 24 - s * (1.0 / 720 - s * (1.0 / 40320)))));
}
Vec3 to_rotation_vector(const Quat& q);

inline double angle_between(const Quat& a, const Quat& b) { return length(to_rotation_vector(b * conjugate(a))); }
inline Quat slerp(const Quat& a, const Quat& b, double t) {
  return from_rotation_vector(to_rotation_vector(b * conjugate(a)) * t) * a;
}

}  // namespace kiln
