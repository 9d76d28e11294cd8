#include "io/export/gltf/gltf_skins.h"

#include "io/export/gltf/gltf_armature.h"

namespace kiln {

void GltfSkins::add_piece(const RigidPiece& piece) {
  const Pose& first = piece.animation.samples.front().pose;
  mesh_.add_piece(piece, bones_.size());
  const std::uint32_t bone = document_.nodes.add(placed_node(piece.name, {first}, document_.convert, document_.origin));
  bones_.add(bone);
  append_columns(inverse(to_affine(document_.placed(first))), inverse_binds_);
  document_.clip.animate_pose(bone, piece.animation, document_.path_of(piece.animation));
  constexpr double kUnseen = 1e-6;  // at 0 a bone has no rotation, and Godot 3 logs an error for every key
  std::vector<double> shares = merged_shares(piece);
  std::ranges::replace(shares, 0.0, kUnseen);
  document_.clip.animate_scale(bone, shares);
  if (bones_.size() == document_.options.gltf_bones.value_or(kMostGltfBones)) close_skin();
}

void GltfSkins::close_skin() {
  if (bones_.empty()) return;
  GlbFile& glb = document_.glb;
  const std::string name = document_.node_names.claim("pieces");
  const auto mesh = mesh_.write(name, 0, [&](const std::vector<std::uint32_t>& bones, JsonLine& attributes) {
    std::vector<std::uint16_t> joints(4 * bones.size());
    std::vector<float> weights(joints.size());
    for (std::size_t vertex = 0; vertex < bones.size(); ++vertex) {
      joints[4 * vertex] = static_cast<std::uint16_t>(bones[vertex]);
      weights[4 * vertex] = 1;
    }
    attributes.number("JOINTS_0", glb.add_joints(joints)).number("WEIGHTS_0", glb.add_vertex_attribute(weights, 4));
  });
  const std::string armature = document_.node_names.claim(name + "_bones");
  document_.roots.add(document_.nodes.add(JsonLine().text("name", armature).list("children", bones_)));
  if (mesh) {
    JsonLine skin = JsonLine().text("name", armature).list("joints", bones_);
    const std::uint32_t index =
        document_.skins.add(skin.number("inverseBindMatrices", glb.add_matrices(inverse_binds_)));
    document_.skin_holders.push_back(
        document_.nodes.add(JsonLine().text("name", name).number("mesh", *mesh).number("skin", index)));
  }
  bones_ = {};
  inverse_binds_.clear();
}

}  // namespace kiln
