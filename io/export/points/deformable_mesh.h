#pragma once

#include "io/export/points/deformable_recorder.h"

namespace kiln {

// A deformable as one mesh of triangles, for the formats that have no curves: a rope is a closed tube.
class DeformableMesh {
 public:
  explicit DeformableMesh(DeformableAnimation animation);

  const DeformableAnimation& animation() const { return animation_; }
  const std::vector<Triangle>& triangles() const { return triangles_; }

  // Ask for samples in their order: a tube takes its twist from the last, so that it can be interpolated.
  std::vector<Vec3> vertices(std::size_t sample);

  // Smooth, also across a tear that has not yet opened.
  std::vector<Vec3> normals(const std::vector<Vec3>& vertices, std::size_t sample) const;

 private:
  DeformableAnimation animation_;
  std::vector<Triangle> triangles_;
  std::vector<Vec3> first_spokes_;  // by strand: the way from its first point to its first vertex
};

}  // namespace kiln
