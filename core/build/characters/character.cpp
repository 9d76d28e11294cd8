#include "core/build/characters/character.h"

#include "core/build/shapes.h"

namespace kiln {
namespace {

CharacterSkin skin_of(const BoundSkeleton::Skin& bound, const Affine& to_armature, SceneDescription& scene) {
  const auto mesh = std::make_shared<const RenderMesh>(transformed(bound.mesh, to_armature));
  CharacterSkin skin;
  skin.shape = add_shape(as_it_is(repaired({triangle_mesh_of(*mesh), {}, {mesh}})), scene);
  for (const SkinWeights& weights : bound.weights)
    skin.influences = std::max<std::uint32_t>(skin.influences, weights.size());
  for (SkinWeights weights : bound.weights) {
    weights.resize(skin.influences);
    for (const auto& [bone, weight] : weights) {
      skin.bones.push_back(bone);
      skin.weights.push_back(weight);
    }
  }
  return skin;
}

}  // namespace

Character played_character(const Figure& figure, const BoundSkeleton& skeleton, std::vector<double> times,
                           std::span<const std::uint32_t> materials, SceneDescription& scene) {
  const MeshFile& file = figure.file();
  const std::uint32_t armature = file.nodes[skeleton.nodes[skeleton.order[0]]].parent;
  const bool has_armature = armature != kNone && armature != 0;
  ScaledPose frame = scaled_pose(has_armature ? figure.transform_of(armature, {}) : figure.scale);
  const Affine to_armature = inverse(to_affine(frame));
  frame.pose = figure.placement(0) * frame.pose;

  Character character{.name = has_armature ? file.nodes[armature].name : "", .frame = frame, .times = std::move(times)};
  if (character.name.empty()) character.name = "armature";

  for (std::uint32_t index = 0; index < skeleton.nodes.size(); ++index) {
    const std::uint32_t node = skeleton.nodes[index], parent = skeleton.parents[index];
    const auto local_at = [&](std::optional<double> time) {
      const Affine to_parent =
          parent == kNone ? to_armature : inverse(figure.transform_of(skeleton.nodes[parent], time));
      // Below a bone that a clip scales to nothing, any transform will do.
      return is_finite(to_parent.offset) ? scaled_pose(to_parent * figure.transform_of(node, time)) : ScaledPose{};
    };
    CharacterBone& bone = character.bones.emplace_back(
        CharacterBone{skeleton.names[index], parent, to_armature * skeleton.binds[node], local_at({})});
    for (const double time : character.times) bone.played.push_back(local_at(time));
  }

  for (std::size_t i = 0; i < skeleton.skins.size(); ++i) {
    CharacterSkin& skin = character.skins.emplace_back(skin_of(skeleton.skins[i], to_armature, scene));
    skin.name = figure.names[i];
    skin.material = materials[i];
  }
  return character;
}

}  // namespace kiln
