// Four elements of a sheet at a time, one in each lane, for the functions that are marked KILN_HOT.
#pragma once

#include <array>
#include <span>

#include "core/math/wide.h"

namespace kiln {

using Lanes = Wide3;  // with all four in use
using LaneIndices = std::array<std::uint32_t, 4>;

KILN_INLINE Lanes in_all_lanes(double k) { return {Lanes::Double4{k, k, k, k}}; }
KILN_INLINE Lanes operator*(const Lanes& a, const Lanes& b) { return {a.lanes * b.lanes}; }
KILN_INLINE Lanes operator/(const Lanes& a, const Lanes& b) { return {a.lanes / b.lanes}; }
KILN_INLINE Lanes operator+(const Lanes& a, double k) { return {a.lanes + k}; }
KILN_INLINE Lanes max(const Lanes& a, double k) { return max(a, in_all_lanes(k)); }
KILN_INLINE Lanes reciprocal(const Lanes& a) { return {1 / a.lanes}; }
KILN_INLINE Lanes roots(const Lanes& a) {
  return {Lanes::Double4{std::sqrt(a[0]), std::sqrt(a[1]), std::sqrt(a[2]), std::sqrt(a[3])}};
}
KILN_INLINE Lanes where_less(const Lanes& a, const Lanes& b, const Lanes& then, const Lanes& otherwise) {
  return {a.lanes < b.lanes ? then.lanes : otherwise.lanes};
}
KILN_INLINE double sum_of_four(const Lanes& a) { return (a[0] + a[1]) + (a[2] + a[3]); }

// As atan2, to 1e-13.
KILN_INLINE Lanes angles_of(const Lanes& sine, const Lanes& cosine) {
  const Lanes y = abs(sine), x = abs(cosine), low = min(x, y), high = max(max(x, y), 1e-300);
  const Lanes limit = high * 0.41421356237309503;  // tan(pi / 8)
  const Lanes t = where_less(limit, low, low - high, low) / where_less(limit, low, low + high, high);
  const Lanes s = t * t, s2 = s * s;
  Lanes even = in_all_lanes(1.0 / 29), odd = in_all_lanes(1.0 / 27);  // the two halves of the Taylor series
#pragma GCC unroll 8
  for (int power = 25; power > 1; power -= 4) {
    even = even * s2 + 1.0 / power;
    odd = odd * s2 + 1.0 / (power - 2);
  }
  Lanes angle = t * (even * s2 - odd * s + 1);
  angle = where_less(limit, low, angle + kPi / 4, angle);
  angle = where_less(x, y, -angle + kPi / 2, angle);
  angle = where_less(cosine, Lanes{}, -angle + kPi, angle);
  return where_less(sine, Lanes{}, -angle, angle);
}

// A vector in each lane.
struct LaneVec3 {
  Lanes x, y, z;

  KILN_INLINE Vec3 in_lane(int lane) const { return {x[lane], y[lane], z[lane]}; }
};

KILN_INLINE LaneVec3 operator+(const LaneVec3& a, const LaneVec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
KILN_INLINE LaneVec3 operator-(const LaneVec3& a, const LaneVec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
KILN_INLINE LaneVec3 operator*(const LaneVec3& a, const Lanes& k) { return {a.x * k, a.y * k, a.z * k}; }
KILN_INLINE Lanes dot(const LaneVec3& a, const LaneVec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
KILN_INLINE LaneVec3 cross(const LaneVec3& a, const LaneVec3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

KILN_INLINE LaneVec3 gathered(std::span<const Vec3> values, const LaneIndices& at) {
  const Vec3 &a = values[at[0]], &b = values[at[1]], &c = values[at[2]], &d = values[at[3]];
  using Double4 = Lanes::Double4;
  return {{Double4{a.x, b.x, c.x, d.x}}, {Double4{a.y, b.y, c.y, d.y}}, {Double4{a.z, b.z, c.z, d.z}}};
}

// Calls take(lane, vector) for each lane in turn.
template <class Take>
KILN_INLINE void for_each_lane(const LaneVec3& v, const Take& take) {
  using Double4 = Lanes::Double4;
  const Double4 even_xy = __builtin_shufflevector(v.x.lanes, v.y.lanes, 0, 4, 2, 6);
  const Double4 odd_xy = __builtin_shufflevector(v.x.lanes, v.y.lanes, 1, 5, 3, 7);
  const Double4 even_z = __builtin_shufflevector(v.z.lanes, Double4{}, 0, 4, 2, 6);
  const Double4 odd_z = __builtin_shufflevector(v.z.lanes, Double4{}, 1, 5, 3, 7);
  take(0, Wide3{__builtin_shufflevector(even_xy, even_z, 0, 1, 4, 5)});
  take(1, Wide3{__builtin_shufflevector(odd_xy, odd_z, 0, 1, 4, 5)});
  take(2, Wide3{__builtin_shufflevector(even_xy, even_z, 2, 3, 6, 7)});
  take(3, Wide3{__builtin_shufflevector(odd_xy, odd_z, 2, 3, 6, 7)});
}

KILN_INLINE void scatter_add(Vec3* sums, const LaneIndices& at, const LaneVec3& v) {
  for_each_lane(v, [&](int lane, const Wide3& own) { sums[at[lane]] += narrow(own); });
}

}  // namespace kiln
