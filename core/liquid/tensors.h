// Vectors and 3 x 3 matrices in single precision. In a Float4 that stands for a vector, the last lane is spare.
#pragma once

#include "core/math/float4.h"
#include "core/math/mat3.h"

namespace kiln::liquid {

inline constexpr Float4 kXyz{1, 1, 1, 0};

inline float dot3(Float4 a, Float4 b) {
  const Float4 products = a * b;
  return products[0] + products[1] + products[2];
}
inline float length3(Float4 a) { return std::sqrt(dot3(a, a)); }

// A vector as it is stored.
struct Float3 {
  float x = 0, y = 0, z = 0;

  Float4 lanes() const { return Float4{x, y, z, 0}; }
  Vec3 vec3() const { return {x, y, z}; }
};

inline Float3 to_float3(Float4 v) { return {v[0], v[1], v[2]}; }
inline Float3 to_float3(const Vec3& v) { return to_float3(to_float4(v)); }

// By columns.
struct Tensor {
  Float4 x{}, y{}, z{};

  Float4 operator*(Float4 v) const { return x * v[0] + y * v[1] + z * v[2]; }
  Tensor operator*(const Tensor& other) const { return {*this * other.x, *this * other.y, *this * other.z}; }
  Tensor operator*(float k) const { return {x * k, y * k, z * k}; }
  Tensor operator+(const Tensor& other) const { return {x + other.x, y + other.y, z + other.z}; }
  Tensor operator-(const Tensor& other) const { return {x - other.x, y - other.y, z - other.z}; }

  float trace() const { return x[0] + y[1] + z[2]; }
  float contracted(const Tensor& other) const { return dot3(x, other.x) + dot3(y, other.y) + dot3(z, other.z); }
  Tensor symmetric_part() const {
    const Tensor turned{Float4{x[0], y[0], z[0], 0}, Float4{x[1], y[1], z[1], 0}, Float4{x[2], y[2], z[2], 0}};
    return (*this + turned) * 0.5F;
  }
};

inline Tensor isotropic(float k) { return {Float4{k, 0, 0, 0}, Float4{0, k, 0, 0}, Float4{0, 0, k, 0}}; }
inline Tensor outer_product(Float4 a, Float4 b) { return {a * b[0], a * b[1], a * b[2]}; }

// A symmetric tensor as it is stored.
struct Symmetric {
  float xx = 0, yy = 0, zz = 0, xy = 0, xz = 0, yz = 0;

  Tensor full() const { return {Float4{xx, xy, xz, 0}, Float4{xy, yy, yz, 0}, Float4{xz, yz, zz, 0}}; }
  float determinant() const { return xx * (yy * zz - yz * yz) + xy * (xz * yz - xy * zz) + xz * (xy * yz - xz * yy); }
  Symmetric inverse() const {
    const float k = 1 / determinant();
    return {(yy * zz - yz * yz) * k, (xx * zz - xz * xz) * k, (xx * yy - xy * xy) * k,
            (xz * yz - xy * zz) * k, (xy * yz - xz * yy) * k, (xy * xz - xx * yz) * k};
  }
};

inline Symmetric to_symmetric(const Tensor& t) {
  return {t.x[0], t.y[1], t.z[2], (t.x[1] + t.y[0]) / 2, (t.x[2] + t.z[0]) / 2, (t.y[2] + t.z[1]) / 2};
}

// Tikhonov's: it is the inverse for eigenvalues near 1, and fades to 0 for those below the root of `damping`.
inline Tensor damped_inverse(const Tensor& symmetric, float damping) {
  return to_symmetric(symmetric * symmetric + isotropic(damping)).inverse().full() * symmetric * (1 + damping);
}

// The sum of outer_product(a, b) over lanes.
struct OuterSum {
  Vectors4 x, y, z;

  void add(const Vectors4& a, const Vectors4& b) {
    x.add(a, b.x);
    y.add(a, b.y);
    z.add(a, b.z);
  }
  Tensor sum() const { return {x.sum(), y.sum(), z.sum()}; }
};

inline Vectors4 operator-(const Vectors4& a, Float4 b) { return {a.x - b[0], a.y - b[1], a.z - b[2]}; }
inline Vectors4 operator*(const Vectors4& a, Float4 factors) { return {a.x * factors, a.y * factors, a.z * factors}; }

}  // namespace kiln::liquid
