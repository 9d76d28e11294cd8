#include "io/export/character_motion.h"

#include <algorithm>

namespace kiln {
namespace {

// Calls visit(bone) for each, after its parent.
template <class Visit>
void from_the_top(const Character& character, const Visit& visit) {
  std::vector<bool> seen(character.bones.size());
  std::vector<std::uint32_t> chain;
  for (std::uint32_t first = 0; first < seen.size(); ++first) {
    for (std::uint32_t bone = first; bone != kNone && !seen[bone]; bone = character.bones[bone].parent) {
      seen[bone] = true;
      chain.push_back(bone);
    }
    for (; !chain.empty(); chain.pop_back()) visit(chain.back());
  }
}

}  // namespace

ScaledPose played_at(const Character& character, const CharacterBone& bone, double time) {
  const std::vector<double>& times = character.times;
  const std::size_t next = std::ranges::upper_bound(times, time) - times.begin();
  if (next == 0 || next == times.size()) return next == 0 ? bone.played.front() : bone.played.back();
  const ScaledPose &from = bone.played[next - 1], &to = bone.played[next];
  const double share = (time - times[next - 1]) / (times[next] - times[next - 1]);
  return {{from.pose.position + (to.pose.position - from.pose.position) * share,
           slerp(from.pose.rotation, to.pose.rotation, share)},
          from.scale + (to.scale - from.scale) * share};
}

std::span<const Character> shown_characters(const Shot& shot, ShownGeometry geometry) {
  if (!shot.characters || geometry == ShownGeometry::kCollision) return {};
  return shot.characters->items;
}

bool is_shown_as_skin(const Shot& shot, BodyId body, ShownGeometry geometry) {
  return std::ranges::any_of(shown_characters(shot, geometry), [&](const Character& character) {
    return std::ranges::binary_search(character.bodies, body);
  });
}

std::vector<Affine> in_armature(const Character& character, std::span<const ScaledPose> locals) {
  std::vector<Affine> transforms(locals.size());
  from_the_top(character, [&](std::uint32_t bone) {
    const std::uint32_t parent = character.bones[bone].parent;
    transforms[bone] = (parent == kNone ? Affine{} : transforms[parent]) * to_affine(locals[bone]);
  });
  return transforms;
}

void CharacterMotion::add(const Frame& frame) {
  const double time = frame.when.simulation_time;
  std::vector<ScaledPose> locals(character.bones.size());
  std::vector<Affine> worlds(locals.size());
  from_the_top(character, [&](std::uint32_t index) {
    const CharacterBone& bone = character.bones[index];
    const Affine above = bone.parent == kNone ? to_affine(character.frame) : worlds[bone.parent];
    ScaledPose& local = locals[index] = played_at(character, bone, time);
    if (bone.body != kNone && time >= character.release_time && std::isnormal(determinant(above.linear))) {
      local = played_at(character, bone, character.release_time);
      if (bone.parent == kNone || character.bones[bone.parent].body != bone.body)
        local.pose = scaled_pose(inverse(above) * to_affine(frame.bodies[bone.body].pose) * bone.to_body).pose;
    }
    const Quat& before = poses.empty() ? bone.rest.pose.rotation : poses.back()[index].pose.rotation;
    if (dot(local.pose.rotation, before) < 0) local.pose.rotation = -local.pose.rotation;
    worlds[index] = above * to_affine(local);
  });
  poses.push_back(std::move(locals));
  const auto is_present = [&](BodyId body) { return body != kNone && frame.bodies[body].present; };
  present.push_back(std::ranges::any_of(character.bodies, is_present) ||
                    std::ranges::any_of(character.bones, is_present, &CharacterBone::body));
}

std::vector<CharacterMotion> motions_for(const Shot& shot, ShownGeometry geometry) {
  std::vector<CharacterMotion> motions;
  for (const Character& character : shown_characters(shot, geometry)) motions.push_back({character});
  return motions;
}

}  // namespace kiln
