// `--gltf-layout skin`: the pieces that move are one skinned mesh with a bone for each, or several if bones are
// limited.
#pragma once

#include "io/export/gltf/gltf_nodes.h"
#include "io/export/gltf/merged_mesh.h"

namespace kiln {

class GltfSkins : public GltfNodes {
 public:
  explicit GltfSkins(GltfDocument& document) : GltfNodes(document), mesh_(document) {}

  void add_piece(const RigidPiece& piece) override;
  void finish() override { close_skin(); }

 private:
  void close_skin();

  // Of the skin that is being filled.
  MergedMesh mesh_;
  JsonList bones_;
  std::vector<float> inverse_binds_;
};

}  // namespace kiln
