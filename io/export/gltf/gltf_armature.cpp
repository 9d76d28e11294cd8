#include "io/export/gltf/gltf_armature.h"

#include "io/export/binary.h"

namespace kiln {
namespace {

void append_matrix(const Affine& transform, const ToYUpMetres& convert, std::vector<float>& floats) {
  const Mat3 turn{convert.direction(kUnitX), convert.direction(kUnitY), convert.direction(kUnitZ)};
  append_columns({turned_tensor(transform.linear, turn), convert.point(transform.offset)}, floats);
}

void animate_bone(const CharacterMotion& motion, std::uint32_t bone, std::uint32_t node, const ToYUpMetres& convert,
                  GlbFile& glb, const AddChannel& add_channel) {
  const Vec3& rest_scale = motion.character.bones[bone].rest.scale;
  std::vector<Vec3> positions, scales;
  std::vector<float> rotations;
  bool is_scaled = false;
  for (const std::vector<ScaledPose>& sample : motion.poses) {
    const auto& [pose, scale] = sample[bone];
    positions.push_back(convert.point(pose.position));
    scales.push_back(convert.scale(scale));
    is_scaled = is_scaled || length(scale - rest_scale) > 1e-5 * length(rest_scale);
    const auto [x, y, z, w] = convert.rotation(pose.rotation);
    for (const double part : {x, y, z, w}) rotations.push_back(static_cast<float>(part));
  }
  add_channel(node, "translation", glb.add_key_values(as_floats(positions), 3));
  add_channel(node, "rotation", glb.add_key_values(rotations, 4));
  if (is_scaled) add_channel(node, "scale", glb.add_key_values(as_floats(scales), 3));
}

}  // namespace

void append_columns(const Affine& transform, std::vector<float>& floats) {
  for (int column = 0; column < 4; ++column) {
    const auto [x, y, z] = to_floats(column < 3 ? transform.linear.column(column) : transform.offset);
    floats.insert(floats.end(), {x, y, z, column < 3 ? 0.0F : 1.0F});
  }
}

JsonLine placed_node(const std::string& name, const ScaledPose& place, const ToYUpMetres& convert, const Vec3& origin) {
  const auto [x, y, z, w] = convert.rotation(place.pose.rotation);
  JsonLine node = JsonLine().text("name", name);
  node.vec3("translation", convert.point(place.pose.position) - origin).numbers("rotation", {x, y, z, w});
  if (length(place.scale - splat(1)) > 1e-6) node.vec3("scale", convert.scale(place.scale));
  return node;
}

GltfArmature add_bones(const CharacterMotion& motion, const ToYUpMetres& convert, GlbFile& glb, JsonList& nodes,
                       const AddChannel& add_channel) {
  const std::vector<CharacterBone>& bones = motion.character.bones;
  const std::uint32_t first = nodes.size();
  GltfArmature armature;
  std::vector<JsonList> children(bones.size());
  for (std::uint32_t bone = 0; bone < bones.size(); ++bone)
    (bones[bone].parent == kNone ? armature.tops : children[bones[bone].parent]).add(first + bone);

  JsonList joints;
  std::vector<float> inverse_binds;
  for (std::uint32_t bone = 0; bone < bones.size(); ++bone) {
    JsonLine node = placed_node(bones[bone].name, bones[bone].rest, convert);
    if (!children[bone].empty()) node.list("children", children[bone]);
    joints.add(nodes.add(node));
    append_matrix(inverse(bones[bone].bind), convert, inverse_binds);
    animate_bone(motion, bone, first + bone, convert, glb, add_channel);
  }
  armature.skin.text("name", motion.character.name).list("joints", joints);
  armature.skin.number("inverseBindMatrices", glb.add_matrices(inverse_binds));
  return armature;
}

}  // namespace kiln
