#include "core/build/body_ties.h"

#include <algorithm>
#include <set>

#include "core/scene/find_body.h"

namespace kiln {

void add_ties(std::vector<BodyTies> all, SceneDescription& scene) {
  if (all.empty()) return;
  std::set<std::string> joint_names;
  for (const JointDescription& joint : scene.joints) joint_names.insert(joint.name);
  CharacterScene characters;
  for (BodyTies& ties : all) {
    const auto in_scene = [&](BodyId id) { return id == kNone ? kNone : find_body(scene, ties.bodies[id]); };
    for (JointDescription& joint : ties.joints) {
      while (!joint_names.insert(joint.name).second) joint.name += '_';
      joint.a = in_scene(joint.a);
      joint.b = in_scene(joint.b);
      scene.joints.push_back(std::move(joint));
    }
    for (const auto& [a, b] : ties.passing_pairs)
      std::ranges::sort(scene.passing_pairs.emplace_back(std::array{in_scene(a), in_scene(b)}));
    for (Character& character : ties.characters) {
      for (CharacterBone& bone : character.bones) bone.body = in_scene(bone.body);
      for (BodyId& body : character.bodies) body = in_scene(body);
      std::ranges::sort(character.bodies);
      characters.items.push_back(std::move(character));
    }
  }
  std::vector<std::array<BodyId, 2>>& pairs = scene.passing_pairs;
  std::ranges::sort(pairs);
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  if (!characters.items.empty()) scene.characters = std::make_shared<const CharacterScene>(std::move(characters));
}

}  // namespace kiln
