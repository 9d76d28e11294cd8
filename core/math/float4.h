#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "core/math/vec3.h"

namespace kiln {

// Four floats in one register. Each lane rounds as a lone float would, so the bits are the same on every CPU.
using Float4 = float __attribute__((vector_size(16)));
using Int4 = std::int32_t __attribute__((vector_size(16)));
using Mask4 = Int4;  // what a comparison gives

inline Float4 to_float4(const Vec3& v) {
  return Float4{static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z), 0};
}
inline Vec3 to_vec3(Float4 v) { return {v[0], v[1], v[2]}; }

inline bool any_lane(Mask4 mask) {
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(mask);
  return (halves[0] | halves[1]) != 0;
}

inline Float4 load4(const float* first) {
  Float4 lanes;
  std::memcpy(&lanes, first, sizeof lanes);
  return lanes;
}

inline Float4 gather(const float* values, Int4 at) {
  return Float4{values[at[0]], values[at[1]], values[at[2]], values[at[3]]};
}

inline float lane_sum(Float4 a) { return (a[0] + a[2]) + (a[1] + a[3]); }
inline Float4 lane_min(Float4 a, Float4 b) { return a < b ? a : b; }
inline Float4 positive_part(Float4 a) { return a > Float4{} ? a : Float4{}; }
inline Float4 lane_roots(Float4 a) {
  return Float4{std::sqrt(a[0]), std::sqrt(a[1]), std::sqrt(a[2]), std::sqrt(a[3])};
}

// Four vectors, one in each lane.
struct Vectors4 {
  Float4 x{}, y{}, z{};

  Float4 dot(const Vectors4& other) const { return x * other.x + y * other.y + z * other.z; }
  // The lane_sum of each.
  Float4 sum() const {
    const Float4 xy = __builtin_shufflevector(x, y, 0, 4, 1, 5) + __builtin_shufflevector(x, y, 2, 6, 3, 7);
    const Float4 z0 =
        __builtin_shufflevector(z, Float4{}, 0, 4, 1, 5) + __builtin_shufflevector(z, Float4{}, 2, 6, 3, 7);
    return __builtin_shufflevector(xy, z0, 0, 1, 4, 5) + __builtin_shufflevector(xy, z0, 2, 3, 6, 7);
  }
  void add(const Vectors4& other, Float4 factor) {
    x += other.x * factor;
    y += other.y * factor;
    z += other.z * factor;
  }
};

inline Vectors4 in_lanes(Float4 a, Float4 b, Float4 c, Float4 d) {
  const Float4 xy_ab = __builtin_shufflevector(a, b, 0, 4, 1, 5), xy_cd = __builtin_shufflevector(c, d, 0, 4, 1, 5);
  const Float4 z_ab = __builtin_shufflevector(a, b, 2, 6, 3, 7), z_cd = __builtin_shufflevector(c, d, 2, 6, 3, 7);
  return {__builtin_shufflevector(xy_ab, xy_cd, 0, 1, 4, 5), __builtin_shufflevector(xy_ab, xy_cd, 2, 3, 6, 7),
          __builtin_shufflevector(z_ab, z_cd, 0, 1, 4, 5)};
}

inline Vectors4 gather(const Float4* vectors, Int4 at) {
  return in_lanes(vectors[at[0]], vectors[at[1]], vectors[at[2]], vectors[at[3]]);
}

}  // namespace kiln
