#include "io/scene/read_scene.h"

#include "io/json/json_document.h"
#include "io/scene/check_counts.h"
#include "io/scene/object_sections.h"
#include "io/scene/read_bodies.h"
#include "io/scene/read_connections.h"
#include "io/scene/read_outcomes.h"
#include "io/scene/read_settings.h"
#include "io/scene/read_settle.h"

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

void check_root(const JsonValue& root) {
  check_is_scene(root);
  root.allow_keys({"kiln",   "units",       "up",      "gravity",     "time",           "solver",
                   "sleep",  "kill_bounds", "include", "materials",   "material_pairs", "shapes",
                   "bodies", "joints",      "glue",    "springs",     "forces",         "outcomes",
                   "seed",   "settle",      "$schema", "deformables", "particles",      "liquids"});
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
  check_root(root);

  SceneContext context{.files = {document.file()}};
  if (options.default_duration) context.scene.timing.duration = *options.default_duration;
  read_settings(root, context);
  const SceneFiles files(root, check_root, context);
  if (std::ranges::none_of(std::array{"include", "deformables", "particles", "liquids"},
                           [&](const char* key) { return root.has(key); }))
    root.at("bodies");  // it is required
  check_counts(files);
  SceneTables tables(files, context);
  const std::vector<FractureGlue> glue = read_bodies(files, tables, context);
  read_deformables(files, tables, context);
  read_particles(files, tables, context);
  read_liquids(files, context);
  read_connections(files, context);
  read_glue(files, glue, context);
  std::vector<WantedOutcome> outcomes = read_outcomes(root, context);
  SettleSettings settle = read_settle(root, context);
  return {std::move(context.scene),  std::move(context.warnings), std::move(context.files),
          std::move(context.meshes), std::move(outcomes),         std::move(settle)};
}

}  // namespace kiln
