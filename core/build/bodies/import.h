// An entry of "bodies" that makes a body of each node or prefab in a mesh file.
#pragma once

#include "core/build/bodies/node_names.h"
#include "core/build/bodies/prim_linker.h"
#include "core/build/characters/figure.h"
#include "core/scene/provenance.h"

namespace kiln {

struct ImportedNode : Prefab {
  NodeNames names;  // with the import's prefix
};

// What came of a node. The ids of the body and of the import are left to be filled.
struct PlacedNode {
  SharedShape shape;
  ImportedBody body;
  std::vector<NodeLink> links;
  std::vector<PrimLink> prims;
};

class Import {
 public:
  // `prefix` goes before the name of every node.
  Import(const spec::Import& entry, const std::string& prefix, MeshTable& meshes, BuildContext& context);

  const MeshFile& file() const { return file_; }
  const std::vector<ImportedNode>& nodes() const { return nodes_; }
  const PrimLinker& prims() const { return prims_; }
  double start() const { return context_.seconds(entry_.start); }  // of the file's animation
  bool is_animated(const ImportedNode& node) const;
  bool changes_shape(const ImportedNode& node) const;
  Affine from_file() const;  // from the file's world to the frame of the entry

  std::string label_of(std::uint32_t node) const;
  SplitTransform transform_of(std::uint32_t node, std::optional<double> time) const;  // to the frame of the entry
  Affine within(std::uint32_t root, std::uint32_t node) const;
  const Conversion& conversion() const { return conversion_; }
  const RepairedMesh& rigid_source(const std::vector<std::uint32_t>& surfaces);

  // Sets the body's pose and keys in the frame of the entry.
  PlacedNode place(const ImportedNode& node, BodyDescription& body, const ShapeRequest& request);

  // In import_ragdoll.cpp. The first of a ragdoll's nodes has a skin, and there are none unless the entry asks for one.
  std::vector<const ImportedNode*> ragdoll_nodes() const;
  Figure figure_of(std::span<const ImportedNode* const> nodes, const Pose& frame) const;
  BodyDescription ragdoll_model(const ImportedNode& skinned, const Figure& figure) const;  // for make_ragdoll
  PlacedNode placed_bone(const Figure& figure, std::uint32_t node, const std::string& body) const;

 private:
  // A mesh of a prefab, in the frame of its pivot.
  struct PrefabMesh {
    std::uint32_t node = 0;
    const RepairedMesh* source = nullptr;
    SplitTransform placement;
  };

  bool will_deform(const ImportedNode& node, const BodyDescription& body, const ShapeRequest& request) const;
  SplitTransform set_poses(const ImportedNode& node, bool follows_keys, BodyDescription& body) const;
  const RepairedMesh& posed_source(const ImportedNode& owner, std::uint32_t node, const Pose& pivot, bool deforms);

  // In import_prim.cpp: what a USD prim says of its body, where the scene is silent.
  spec::MeshCollider collider_for(const ImportedNode& node, const Mat3& stretch) const;
  void follow_visibility(const ImportedNode& node, BodyDescription& body) const;

  // In prefab_shape.cpp.
  bool is_below(std::uint32_t root, std::uint32_t node) const;
  PrefabMesh prefab_mesh(const ImportedNode& owner, std::uint32_t node, const SplitTransform& pivot);
  SharedShape prefab_shape(const ImportedNode& node, const SplitTransform& pivot, const ShapeRequest& request);
  Shape compound_of(std::span<const PrefabMesh> meshes, const spec::MeshCollider* options, const ImportedNode& owner,
                    const ShapeRequest& request);

  const spec::Import& entry_;
  MeshTable& meshes_;
  BuildContext& context_;
  const MeshFile& file_;
  Conversion conversion_;
  Rig rig_;
  Affine scale_;
  std::string source_key_;
  std::vector<spec::NodeSettings> rule_settings_;
  PrimLinker prims_;
  std::vector<ImportedNode> nodes_;
  std::map<std::string, SharedShape> prefab_shapes_;  // by all that they depend on
};

}  // namespace kiln
