#pragma once

#include "io/export/moving_normals.h"
#include "io/export/points/deformable_recorder.h"

namespace kiln {

// A deformable as one mesh whose faces never change: its render mesh with all its tears, or a rope's tubes.
class DeformableMesh {
 public:
  explicit DeformableMesh(DeformableAnimation animation);

  const DeformableAnimation& animation() const { return animation_; }
  const RenderMesh& mesh() const { return mesh_; }

  // Ask for samples in their order: a tube takes its twist from the last, so that it can be interpolated.
  std::vector<Vec3> vertices(std::size_t sample);

  // They stand in for the mesh's values. A tear that has not yet opened is no crease.
  std::vector<Vec3> normals(const std::vector<Vec3>& vertices, std::size_t sample) const;

  MeshPose pose(std::size_t sample);  // both of those

  std::vector<Vec3> velocities(std::size_t sample) const;  // by vertex; not for a rope

 private:
  DeformableAnimation animation_;
  RenderMesh mesh_;
  std::vector<std::uint32_t> followed_;  // the point of each vertex; none for a rope
  MovingNormals normals_;
  std::vector<Vec3> first_spokes_;  // of a rope
};

}  // namespace kiln
