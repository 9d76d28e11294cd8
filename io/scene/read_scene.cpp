#include "io/scene/read_scene.h"

#include "io/json/json_document.h"
#include "io/scene/read_bodies.h"
#include "io/scene/read_forces.h"
#include "io/scene/read_joints.h"
#include "io/scene/read_settings.h"
#include "io/scene/read_springs.h"

namespace kiln {
namespace {

constexpr int kSceneVersion = 1;

void apply_overrides(const std::vector<SceneOverride>& overrides, JsonDocument& document) {
  // step_rate and substeps set the same thing, so either one displaces the scene's other.
  for (const SceneOverride& change : overrides) {
    if (change.path == "solver.substeps") document.remove("solver", "step_rate");
    if (change.path == "solver.step_rate") document.remove("solver", "substeps");
  }
  for (const SceneOverride& change : overrides) document.set(change.path, change.value, change.option);
}

void check_is_scene(const JsonValue& root) {
  if (!root.is_object()) root.fail_expecting(R"(a scene, {"kiln": 1, "bodies": [...]})");
  if (root.has("kiln_state")) root.fail("this is a stored state, not a scene; give it to --state, beside its scene");
  if (!root.has("kiln")) root.fail(R"(the key "kiln" is missing; a scene begins with "kiln": 1)");
  check_format_version(root.at("kiln"), kSceneVersion);
}

}  // namespace

LoadedScene read_scene(const std::filesystem::path& file, const SceneOptions& options) {
  JsonDocument document(file);
  return read_scene(document, options);
}

LoadedScene read_scene(JsonDocument& document, const SceneOptions& options) {
  check_is_scene(document.root());
  apply_overrides(options.overrides, document);
  const JsonValue root = document.root();
  root.allow_keys({"kiln", "units", "up", "gravity", "time", "solver", "sleep", "kill_bounds", "materials",
                   "material_pairs", "shapes", "bodies", "joints", "springs", "forces", "$schema"});

  SceneContext context{.files = {document.file()}};
  if (options.default_duration) context.scene.timing.duration = *options.default_duration;
  read_settings(root, context);
  read_bodies(root, context);
  if (const auto joints = root.find("joints")) read_joints(*joints, context);
  if (const auto springs = root.find("springs")) read_springs(*springs, context);
  if (const auto forces = root.find("forces")) read_forces(*forces, context);
  return {std::move(context.scene), std::move(context.warnings), std::move(context.files)};
}

}  // namespace kiln
