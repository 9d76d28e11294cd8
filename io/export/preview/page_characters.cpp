#include "io/export/preview/page_characters.h"

#include "io/export/binary.h"
#include "io/platform/encoding.h"

namespace kiln {
namespace {

// For each bone, the four columns of the transform from its skin to the world, less the armature's position.
std::string skinning_text(const Character& character, std::span<const ScaledPose> locals) {
  const Affine turn{to_affine(character.frame).linear};
  const std::vector<Affine> posed = in_armature(character, locals);
  std::vector<Vec3> columns;
  for (std::size_t bone = 0; bone < posed.size(); ++bone) {
    const Affine moved = turn * posed[bone] * inverse(character.bones[bone].bind);
    columns.insert(columns.end(),
                   {moved.linear.column(0), moved.linear.column(1), moved.linear.column(2), moved * Vec3{}});
  }
  return base64(bytes_of(as_floats(columns)));
}

// The body that a click on the bone's part of the skin selects.
BodyId body_behind(const Character& character, std::uint32_t bone) {
  for (; bone != kNone; bone = character.bones[bone].parent) {
    if (character.bones[bone].body != kNone) return character.bones[bone].body;
  }
  return character.bodies.empty() ? 0 : character.bodies.front();
}

}  // namespace

JsonLine describe_character(const CharacterMotion& motion, PageMeshes& meshes) {
  const Character& character = motion.character;
  JsonList skins, bodies, poses, pose_numbers;
  for (const CharacterSkin& skin : character.skins) skins.add(meshes.of_skin(skin));
  for (std::uint32_t bone = 0; bone < character.bones.size(); ++bone) bodies.add(body_behind(character, bone));
  std::string last;
  for (std::size_t sample = 0; sample < motion.poses.size(); ++sample) {
    std::string pose = skinning_text(character, motion.poses[sample]);
    if (poses.empty() || pose != last) poses.add(pose);
    last = std::move(pose);
    pose_numbers.add(motion.present[sample] ? poses.size() - 1.0 : -1.0);
  }
  return JsonLine()
      .vec3("origin", character.frame.pose.position)
      .list("skins", skins)
      .list("bodies", bodies)
      .list("poses", poses)
      .list("pose_numbers", pose_numbers);
}

}  // namespace kiln
