#include "io/export/loop/looped_shot.h"

#include <map>

#include "core/geometry/mesh_animation.h"
#include "io/export/character_motion.h"
#include "io/export/loop/mixing.h"

namespace kiln {
namespace {

std::vector<double> times_of_loop(const LoopSpan& span) {
  return LoopSpan{span.timing}.sampled([](double time) { return time; }, mixed<double>);
}

void loop_meshes(std::vector<Shape>& shapes, const LoopSpan& span) {
  std::map<std::shared_ptr<const MeshAnimation>, std::shared_ptr<const MeshAnimation>> made;  // shapes share them
  for (Shape& shape : shapes) {
    for (Part& part : shape.parts) {
      auto* mesh = std::get_if<Mesh>(&part.primitive);
      if (mesh == nullptr || !mesh->animation) continue;
      std::shared_ptr<const MeshAnimation>& looped = made[mesh->animation];
      if (!looped) {
        const auto form_at = [&](double time) { return vertices_at(*mesh->animation, time); };
        looped = std::make_shared<MeshAnimation>(
            MeshAnimation{times_of_loop(span), span.sampled(form_at, mixed_each<Vec3>)});
      }
      mesh->animation = looped;
    }
  }
}

// One that falls within the shot follows its bodies all through the loop, since they are what is blended. Before its
// release they go with its animation.
Character looped_character(const Character& character, const LoopSpan& span) {
  Character looped = character;
  looped.times = times_of_loop(span);
  const bool falls = character.release_time <= sample_time(span.timing, span.last() + span.overlap).simulation_time;
  if (falls) looped.release_time = looped.times.front();
  for (std::size_t i = 0; i < character.bones.size(); ++i) {
    const CharacterBone& bone = character.bones[i];
    const double held_from = bone.body == kNone ? kInfinity : character.release_time;
    const auto pose_at = [&](double time) { return played_at(character, bone, std::min(time, held_from)); };
    looped.bones[i].played = span.sampled(pose_at, ScaledPoseMixer());
    const bool is_merged = bone.parent != kNone && character.bones[bone.parent].body == bone.body;
    if (is_merged) looped.bones[i].body = kNone;  // its hold is now in what it plays
  }
  return looped;
}

}  // namespace

Shot looped_shot(Shot shot, const LoopSpan& span) {
  shot.timing = span.timing;
  shot.has_air = false;  // it cannot be blended
  // Its frames are not those of the bake, so it must never be taken for it.
  shot.fingerprint.settings += " loop " + std::to_string(span.overlap);
  loop_meshes(shot.shapes, span);
  if (!shot.characters) return shot;
  CharacterScene characters;
  for (const Character& character : shot.characters->items)
    characters.items.push_back(looped_character(character, span));
  shot.characters = std::make_shared<CharacterScene>(std::move(characters));
  return shot;
}

}  // namespace kiln
