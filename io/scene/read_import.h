// An entry of "bodies" that makes a body of each node in a mesh file.
#pragma once

#include "io/scene/read_mesh_shape.h"

namespace kiln {

struct ImportedNode {
  std::uint32_t index = 0;
  std::string name;  // of its body
  JsonValue value;   // its rule over the entry: the keys of its body
};

class Import {
 public:
  // `name` goes before the name of every node. `body_keys` are those that a plain body has.
  Import(const JsonValue& entry, const std::string& name, Words body_keys, MeshReader& meshes, SceneContext& context);

  const std::vector<ImportedNode>& nodes() const { return nodes_; }
  bool is_animated(const ImportedNode& node) const;

  // Sets the body's pose and keys in the frame of the entry, and returns the node's mesh as its shape.
  std::shared_ptr<const ShapeWithDisplay> place(const ImportedNode& node, BodyDescription& body,
                                                const ShapeRequest& request);

 private:
  SplitTransform transform_of(std::uint32_t node, std::optional<double> time) const;
  std::string label_of(const ImportedNode& node) const;
  bool changes_shape(std::uint32_t node) const;
  std::shared_ptr<const ShapeWithDisplay> rigid_shape(const ImportedNode& node, const Mat3& stretch,
                                                      const ShapeRequest& request);
  std::shared_ptr<const ShapeWithDisplay> posed_shape(const ImportedNode& node, const Pose& pivot, bool deforms,
                                                      const ShapeRequest& request);

  JsonValue entry_;
  MeshReader& meshes_;
  SceneContext& context_;
  const MeshFile& file_;
  Rig rig_;
  Affine scale_;
  double start_;
  std::string source_key_;
  std::vector<ImportedNode> nodes_;
};

}  // namespace kiln
