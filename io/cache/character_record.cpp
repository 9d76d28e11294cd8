#include "io/cache/character_record.h"

#include "core/geometry/render_mesh.h"
#include "core/scene/characters.h"
#include "io/cache/fields.h"

namespace kiln {
namespace {

// In all of these, `io` is a FieldWriter and the struct is const, or it is a FieldReader and the struct is not.

void scaled_pose_fields(auto& io, const std::string& name, auto& scaled) {
  io.value(name + ".position", scaled.pose.position);
  io.value(name + ".rotation", scaled.pose.rotation);
  io.value(name + ".scale", scaled.scale);
}

void bone_fields(auto& io, auto& bone) {
  io.values("bone.name", bone.name);
  io.value("bone.parent", bone.parent);
  io.value("bone.bind.linear", bone.bind.linear);
  io.value("bone.bind.offset", bone.bind.offset);
  scaled_pose_fields(io, "bone.rest", bone.rest);
  io.list("bone.played", bone.played, [&](auto& local) { scaled_pose_fields(io, "played", local); });
  io.value("bone.body", bone.body);
  io.value("bone.to_body.linear", bone.to_body.linear);
  io.value("bone.to_body.offset", bone.to_body.offset);
}

void character_fields(auto& io, auto& characters) {
  io.rare_list("characters", characters.items, [&](auto& character) {
    io.values("character.name", character.name);
    scaled_pose_fields(io, "character", character.frame);
    io.value("character.release_time", character.release_time);
    io.values("character.times", character.times);
    io.values("character.bodies", character.bodies);
    io.list("character.bones", character.bones, [&](auto& bone) { bone_fields(io, bone); });
    io.list("character.skins", character.skins, [&](auto& skin) {
      io.values("skin.name", skin.name);
      io.value("skin.shape", skin.shape);
      io.value("skin.material", skin.material);
      io.value("skin.influences", skin.influences);
      io.large_values("skin.bones", skin.bones);
      io.large_values("skin.weights", skin.weights);
    });
  });
}

bool skin_fits(const CharacterSkin& skin, std::size_t bones, const Shot& shot) {
  if (skin.shape >= shot.shapes.size() || skin.material >= shot.materials.size()) return false;
  const std::vector<Part>& parts = shot.shapes[skin.shape].parts;
  const auto* mesh = parts.size() == 1 ? std::get_if<Mesh>(&parts[0].primitive) : nullptr;
  return mesh != nullptr && mesh->render && skin.influences > 0 && skin.influences <= bones &&
         skin.bones.size() == skin.influences * mesh->render->mesh->vertices.size() &&
         skin.weights.size() == skin.bones.size() &&
         std::ranges::all_of(skin.bones, [&](std::uint32_t bone) { return bone < bones; });
}

bool character_fits(const Character& character, const Shot& shot) {
  const std::vector<CharacterBone>& bones = character.bones;
  const auto is_body = [&](BodyId body) { return body < shot.bodies.size(); };
  const auto bone_fits = [&](const CharacterBone& bone) {
    std::uint32_t above = bone.parent;
    for (std::size_t depth = 0; depth < bones.size() && above < bones.size(); ++depth) above = bones[above].parent;
    return above == kNone && bone.played.size() == character.times.size() &&
           std::isnormal(determinant(bone.bind.linear)) && (bone.body == kNone || is_body(bone.body));
  };
  return !bones.empty() && !character.times.empty() &&
         std::ranges::adjacent_find(character.times, std::greater_equal()) == character.times.end() &&
         std::ranges::is_sorted(character.bodies) && std::ranges::all_of(character.bodies, is_body) &&
         std::ranges::all_of(bones, bone_fits) && std::ranges::all_of(character.skins, [&](const CharacterSkin& skin) {
           return skin_fits(skin, bones.size(), shot);
         });
}

}  // namespace

void put_characters(Record& record, const Shot& shot) {
  FieldWriter writer(record);
  if (shot.characters) character_fields(writer, *shot.characters);
}

void take_characters(Record& record, Shot& shot) {
  FieldReader reader(record);
  CharacterScene characters;
  character_fields(reader, characters);
  for (const Character& character : characters.items) {
    if (!character_fits(character, shot)) throw CacheDamage("a character makes no sense");
  }
  if (!characters.items.empty()) shot.characters = std::make_shared<const CharacterScene>(std::move(characters));
}

}  // namespace kiln
