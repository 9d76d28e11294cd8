// Poses a model's nodes and surfaces, at rest or as its animation has them.
#pragma once

#include "core/build/meshes/mesh_shape.h"
#include "core/geometry/shape.h"
#include "core/scene/mesh_file.h"
#include "core/scene/scene.h"

namespace kiln {

// Takes a file's coordinates to a scene's.
struct Conversion {
  double scale = 1;
  Mat3 axes = kIdentity;
};

// What the file does not state is taken to be as in the scene. `file_unit` and `file_up` overrule the file.
Conversion conversion_for(const MeshFile& model, LengthUnit unit, UpAxis up, std::optional<LengthUnit> file_unit = {},
                          std::optional<UpAxis> file_up = {});

// The nodes that have triangles.
std::vector<std::uint32_t> mesh_nodes(const MeshFile& model);

// A transform as a pose, and the stretch or mirror that comes before it.
struct SplitTransform {
  Pose pose;
  Mat3 stretch;
};

SplitTransform split(const Affine& transform);

// Nothing for a time stands for the pose at rest. The model must outlive its rig.
class Rig {
 public:
  // With no clip, each node follows the first clip that moves it.
  Rig(const MeshFile& model, const Conversion& conversion, const MeshFile::Clip* clip = nullptr);

  const MeshFile& model() const { return model_; }
  Affine from_file() const { return {conversion_.axes * conversion_.scale}; }  // to the scene's unit and axes

  // From the node's frame to the model's, both with the scene's unit and axes.
  Affine transform_of(std::uint32_t node, std::optional<double> time) const;

  SourceMesh own_source(
      std::span<const std::uint32_t> surfaces) const;  // in their node's frame, not skinned or morphed

  // At rest, in the model's frame and then moved by `frame`.
  SourceMesh source_of(std::span<const std::uint32_t> nodes, const Affine& frame = {}) const;

  TriangleMesh mesh_of(std::span<const std::uint32_t> nodes, std::optional<double> time) const;  // in the model's frame

  bool can_deform(std::uint32_t node) const;  // it has a skin or morph targets

  bool morphs(std::uint32_t node) const { return morphs_[node] != nullptr && !morphs_[node]->times.empty(); }

  // The keys of all that moves the nodes, or with `for_vertices` their skins and morphs too. Empty if nothing does.
  std::vector<double> key_times(std::span<const std::uint32_t> nodes, bool for_vertices) const;

  // The keys, and as many times in between as it takes for interpolation to be true to the animation: of a node's
  // pose, or of the nodes' vertices. Both throw InputError if that is too many.
  std::vector<double> pose_times(std::uint32_t node, const std::function<Pose(double)>& pose_at) const;
  std::vector<double> vertex_times(std::span<const std::uint32_t> nodes) const;

 private:
  Affine file_transform_of(std::uint32_t node, std::optional<double> time) const;
  std::vector<double> weights_of(std::uint32_t node, std::optional<double> time) const;
  TriangleMesh posed(const MeshFile::Surface& surface, std::uint32_t node, std::optional<double> time) const;

  const MeshFile& model_;
  Conversion conversion_;
  std::vector<const MeshFile::Channel*> moves_, morphs_;  // by node
};

}  // namespace kiln
