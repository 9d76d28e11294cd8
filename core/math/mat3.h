#pragma once

#include "core/math/vec3.h"

namespace kiln {

// Stored by columns: for a rotation, x, y and z are where the axes end up.
struct Mat3 {
  Vec3 x, y, z;

  constexpr const Vec3& column(int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr Vec3& column(int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr bool operator==(const Mat3&) const = default;
};

constexpr Mat3 diagonal(const Vec3& d) { return {{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}}; }
inline constexpr Mat3 kIdentity = diagonal({1, 1, 1});

constexpr Vec3 operator*(const Mat3& m, const Vec3& v) { return m.x * v.x + m.y * v.y + m.z * v.z; }
constexpr Mat3 operator*(const Mat3& a, const Mat3& b) { return {a * b.x, a * b.y, a * b.z}; }
constexpr Mat3 operator*(const Mat3& m, double k) { return {m.x * k, m.y * k, m.z * k}; }
constexpr Mat3 operator+(const Mat3& a, const Mat3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Mat3 operator-(const Mat3& a, const Mat3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }

constexpr Vec3 transposed_times(const Mat3& m, const Vec3& v) { return {dot(m.x, v), dot(m.y, v), dot(m.z, v)}; }
constexpr Mat3 transposed(const Mat3& m) {
  return {{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}
// A tensor or a linear map that is given along some axes, in the frame in which those are given.
constexpr Mat3 turned_tensor(const Mat3& tensor, const Mat3& axes) { return axes * tensor * transposed(axes); }
constexpr Mat3 outer(const Vec3& a, const Vec3& b) { return {a * b.x, a * b.y, a * b.z}; }
constexpr double determinant(const Mat3& m) { return dot(m.x, cross(m.y, m.z)); }
constexpr Mat3 inverse(const Mat3& m) {
  return transposed({cross(m.y, m.z), cross(m.z, m.x), cross(m.x, m.y)}) * (1 / determinant(m));
}

}  // namespace kiln
