#pragma once

#include "core/geometry/triangle_mesh.h"

namespace kiln {

// A transform that may stretch, shear and mirror, as a node's in a mesh file does.
struct Affine {
  Mat3 linear = kIdentity;
  Vec3 offset;
};

constexpr Vec3 operator*(const Affine& transform, const Vec3& point) {
  return transform.linear * point + transform.offset;
}
constexpr Affine operator*(const Affine& parent, const Affine& child) {
  return {parent.linear * child.linear, parent * child.offset};
}
constexpr Affine to_affine(const Pose& pose) { return {to_matrix(pose.rotation), pose.position}; }

inline Affine inverse(const Affine& transform) {
  const Mat3 back = inverse(transform.linear);
  return {back, back * -transform.offset};
}

// The turn that takes a Y-up world to a Z-up one, as modelling programs do it.
inline constexpr Mat3 kYUpToZUp{kUnitX, kUnitZ, {0, -1, 0}};

// A mirror would turn the mesh inside out, so its triangles are then wound the other way.
inline TriangleMesh transformed(TriangleMesh mesh, const Affine& transform) {
  for (Vec3& vertex : mesh.vertices) vertex = transform * vertex;
  if (determinant(transform.linear) < 0) {
    for (Triangle& triangle : mesh.triangles) std::swap(triangle[1], triangle[2]);
  }
  return mesh;
}

}  // namespace kiln
