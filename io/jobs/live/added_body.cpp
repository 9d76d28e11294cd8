#include "io/jobs/live/added_body.h"

#include "core/build/build_scene.h"
#include "core/scene/find_body.h"
#include "core/scene/keywords.h"
#include "io/json/json_document.h"
#include "io/scene/file_assets.h"
#include "io/scene/scene_hasher.h"

namespace kiln {
namespace {

// A scene with the units, materials and shapes of the world's, and one body to be filled in.
std::string scene_for_one_body(const Inputs& inputs, std::string_view body) {
  const SceneDescription& scene = inputs.scene;
  return R"({"kiln": 1, "units": )" + in_quotes(words_of(LengthUnit{})[static_cast<int>(scene.unit)]) + R"(, "up": )" +
         in_quotes(words_of(UpAxis{})[static_cast<int>(scene.up)]) + ", " + inputs.tables + R"("bodies": [)" +
         std::string(body) + "]}";
}

LoadedScene build_document(const JsonDocument& document, std::span<const std::string> groups) {
  const JsonSource source(document);
  const spec::Scene given = source.scene();
  FileAssets assets(document.file(), given);
  return {build_scene(given, assets, std::nullopt, groups), assets.files()};
}

}  // namespace

AddedBody build_added_body(const std::string& json, const Inputs& inputs, std::span<const AddedBody> earlier) {
  JsonDocument document(scene_for_one_body(inputs, "{}"), inputs.file);
  document.set("bodies[0]", json, "the added body");
  const JsonValue given = document.root().at("bodies").item(0);
  if (!given.is_object() || !given.has("name")) given.fail("expected a body with a name, as in a scene's bodies");
  LoadedScene built = build_document(document, earlier.empty() ? inputs.groups : earlier.back().groups);

  const SceneDescription& part = built.scene;
  if (part.bodies.size() != 1 || !part.joints.empty() || !part.triggers.empty() || !built.brittle.empty())
    given.fail("add one plain body at a time; put generators, fractures and triggers in the scene");
  const BodyDescription& body = part.bodies.front();
  if (body.appear_time > 0 || std::min({body.vanish_time, body.release_time, body.wake_time}) < kInfinity ||
      !body.keys.empty())
    given.fail("an added body has no keys or times of its own; move, place and remove it between steps");
  if (find_body(inputs.scene, body.name) != kNone || std::ranges::count(earlier, body.name, &AddedBody::name) > 0)
    given.fail("there is already a body named " + in_quotes(body.name) + "; choose another name, or place that one");

  const std::string digest = SceneHasher::hash(part.bodies, part.shapes, part.materials);
  built.files.erase(built.files.begin());
  return {json, digest, std::move(built.scene), std::move(built.groups), std::move(built.files)};
}

SceneDescription build_lone_shape(const std::string& json, const Inputs& inputs) {
  JsonDocument document(scene_for_one_body(inputs, R"({"name": "swept", "type": "static"})"), inputs.file);
  document.set("bodies[0].shape", json, "the swept shape");
  return build_document(document, {}).scene;
}

}  // namespace kiln
