#include "io/scene/read_scene.h"

#include "core/build/build_scene.h"
#include "io/mesh/read_mesh_file.h"
#include "io/platform/input_file.h"
#include "io/scene/file_assets.h"
#include "io/scene/physics_scene.h"
#include "io/scene/source_files.h"

namespace kiln {
namespace {

void apply_overrides(const std::vector<SceneOverride>& overrides, JsonDocument& document) {
  // step_rate and substeps set the same thing, so either one displaces the scene's other.
  for (const SceneOverride& change : overrides) {
    if (change.path == "solver.substeps") document.remove("solver", "step_rate");
    if (change.path == "solver.step_rate") document.remove("solver", "substeps");
  }
  for (const SceneOverride& change : overrides) document.set(change.path, change.value, change.option);
}

LoadedScene scene_in(JsonDocument& document, const SceneOptions& options, std::optional<MeshFile> own_model) {
  check_is_scene(document.root());
  apply_overrides(options.overrides, document);
  const JsonSource source(document);
  const spec::Scene given = source.scene();
  FileAssets assets(document.file(), given);
  if (own_model) assets.keep_own_model(std::move(*own_model));
  LoadedScene loaded{build_scene(given, assets, options.default_duration), assets.files()};
  loaded.scene.provenance = with_sources_described(loaded.scene.provenance, document.file());
  for (const char* key : {"materials", "shapes"}) {
    if (const auto table = document.root().find(key)) loaded.tables += in_quotes(key) + ": " + json_text(*table) + ", ";
  }
  return loaded;
}

// The file is both the scene and what that imports, so a message names it twice.
std::string naming_once(std::string message, const std::filesystem::path& file) {
  const std::string place = file.string() + ": ";
  for (const std::string& name : {file.string(), file.filename().string()}) {
    if (message.starts_with(place + name)) return message.erase(file.string().size(), 2 + name.size());
  }
  return message;
}

LoadedScene read_physics_scene(const std::filesystem::path& file, const SceneOptions& options) {
  MeshFile model = read_mesh_file(file);
  if (!model.physics) throw InputError(scene_needed_text(file, model));
  JsonDocument document(physics_scene_text(file, &model, !options.default_duration), file);
  document.forget_places();
  try {
    LoadedScene loaded = scene_in(document, options, std::move(model));
    for (std::string& warning : loaded.warnings) warning = naming_once(warning, file);
    for (MeshUse& use : loaded.meshes) {
      for (Caveat& caveat : use.caveats) caveat.message = naming_once(caveat.message, file);
    }
    return loaded;
  } catch (const InputError& error) {
    throw InputError(naming_once(error.what(), file));
  }
}

}  // namespace

LoadedScene read_scene(const std::filesystem::path& file, const SceneOptions& options) {
  if (lower_extension(file) != ".json" && is_mesh_file(file)) return read_physics_scene(file, options);
  JsonDocument document(file);
  return read_scene(document, options);
}

LoadedScene read_scene(JsonDocument& document, const SceneOptions& options) {
  return scene_in(document, options, std::nullopt);
}

}  // namespace kiln
