// Vectors and 3 x 3 matrices whose columns each fill an AVX register, for the functions that are marked KILN_HOT. A
// product of two matrices then takes a third of the instructions. Each lane rounds as a lone double would.
#pragma once

#include "core/base/cpu_clones.h"
#include "core/math/mat3.h"

#define KILN_INLINE [[gnu::always_inline]] inline

namespace kiln {

struct alignas(32) Wide3 {
  using Double4 = double __attribute__((vector_size(32)));

  Double4 lanes{};  // the last is not used

  // With a destructor it is never passed in a register, on which the two versions of a function would disagree.
  KILN_INLINE constexpr ~Wide3() {}  // NOLINT(modernize-use-equals-default)

  KILN_INLINE double operator[](int axis) const { return lanes[axis]; }
};

// It blends whole registers. g++ would put four separate numbers together in memory, and wait to read them back.
KILN_INLINE Wide3 wide(double x, double y, double z) {
  const Wide3::Double4 xs{x, x, x, x}, ys{y, y, y, y}, zs{z, z, z, z};
  return {__builtin_shufflevector(__builtin_shufflevector(xs, ys, 0, 5, 2, 3), zs, 0, 1, 6, 7)};
}
KILN_INLINE Wide3 wide(const Vec3& v) { return wide(v.x, v.y, v.z); }
KILN_INLINE Vec3 narrow(const Wide3& v) { return {v[0], v[1], v[2]}; }

KILN_INLINE Wide3 operator+(const Wide3& a, const Wide3& b) { return {a.lanes + b.lanes}; }
KILN_INLINE Wide3 operator-(const Wide3& a, const Wide3& b) { return {a.lanes - b.lanes}; }
KILN_INLINE Wide3 operator-(const Wide3& a) { return {-a.lanes}; }
KILN_INLINE Wide3 operator*(const Wide3& a, double k) { return {a.lanes * k}; }
KILN_INLINE void operator+=(Wide3& a, const Wide3& b) { a.lanes += b.lanes; }
KILN_INLINE void operator-=(Wide3& a, const Wide3& b) { a.lanes -= b.lanes; }
KILN_INLINE Wide3 times(const Wide3& a, const Wide3& b) { return {a.lanes * b.lanes}; }
KILN_INLINE Wide3 min(const Wide3& a, const Wide3& b) { return {b.lanes < a.lanes ? b.lanes : a.lanes}; }
KILN_INLINE Wide3 max(const Wide3& a, const Wide3& b) { return {a.lanes < b.lanes ? b.lanes : a.lanes}; }
KILN_INLINE Wide3 abs(const Wide3& a) { return max(a, -a); }
KILN_INLINE double dot(const Wide3& a, const Wide3& b) {
  const Wide3 products = times(a, b);
  return products[0] + products[1] + products[2];
}
KILN_INLINE double length_squared(const Wide3& a) { return dot(a, a); }

// y, z, x
KILN_INLINE Wide3 rolled(const Wide3& a) { return {__builtin_shufflevector(a.lanes, a.lanes, 1, 2, 0, 3)}; }
KILN_INLINE Wide3 cross(const Wide3& a, const Wide3& b) { return rolled(times(a, rolled(b)) - times(rolled(a), b)); }

// By columns.
struct WideMat3 {
  Wide3 x, y, z;
};

KILN_INLINE WideMat3 wide(const Mat3& m) { return {wide(m.x), wide(m.y), wide(m.z)}; }
KILN_INLINE Mat3 narrow(const WideMat3& m) { return {narrow(m.x), narrow(m.y), narrow(m.z)}; }

KILN_INLINE WideMat3 operator+(const WideMat3& a, const WideMat3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
KILN_INLINE WideMat3 operator-(const WideMat3& a, const WideMat3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
KILN_INLINE WideMat3 operator*(const WideMat3& m, double k) { return {m.x * k, m.y * k, m.z * k}; }
KILN_INLINE Wide3 operator*(const WideMat3& m, const Wide3& v) { return m.x * v[0] + m.y * v[1] + m.z * v[2]; }
KILN_INLINE Wide3 operator*(const WideMat3& m, const Vec3& v) { return m.x * v.x + m.y * v.y + m.z * v.z; }
KILN_INLINE WideMat3 operator*(const WideMat3& a, const WideMat3& b) { return {a * b.x, a * b.y, a * b.z}; }

// k times the identity.
KILN_INLINE WideMat3 wide_diagonal(double k) { return {wide(k, 0, 0), wide(0, k, 0), wide(0, 0, k)}; }
KILN_INLINE Vec3 diagonal_of(const WideMat3& m) { return {m.x[0], m.y[1], m.z[2]}; }

KILN_INLINE WideMat3 transposed(const WideMat3& m) {
  using Double4 = Wide3::Double4;
  const Double4 even_xy = __builtin_shufflevector(m.x.lanes, m.y.lanes, 0, 4, 2, 6);
  const Double4 odd_xy = __builtin_shufflevector(m.x.lanes, m.y.lanes, 1, 5, 3, 7);
  const Double4 even_z = __builtin_shufflevector(m.z.lanes, Double4{}, 0, 4, 2, 6);
  const Double4 odd_z = __builtin_shufflevector(m.z.lanes, Double4{}, 1, 5, 3, 7);
  return {{__builtin_shufflevector(even_xy, even_z, 0, 1, 4, 5)},
          {__builtin_shufflevector(odd_xy, odd_z, 0, 1, 4, 5)},
          {__builtin_shufflevector(even_xy, even_z, 2, 3, 6, 7)}};
}

// The sum of each column's components.
KILN_INLINE Wide3 column_sums(const WideMat3& m) {
  const WideMat3 rows = transposed(m);
  return rows.x + rows.y + rows.z;
}

// m' v
KILN_INLINE Wide3 transposed_times(const WideMat3& m, const Wide3& v) {
  return column_sums({times(m.x, v), times(m.y, v), times(m.z, v)});
}

// a b'
KILN_INLINE WideMat3 times_transposed(const WideMat3& a, const WideMat3& b) {
  return {a.x * b.x[0] + a.y * b.y[0] + a.z * b.z[0], a.x * b.x[1] + a.y * b.y[1] + a.z * b.z[1],
          a.x * b.x[2] + a.y * b.y[2] + a.z * b.z[2]};
}

}  // namespace kiln
