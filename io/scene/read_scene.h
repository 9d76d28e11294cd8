#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/build/built_scene.h"

namespace kiln {

class JsonDocument;

// A value from the command line that replaces the scene's.
struct SceneOverride {
  std::string path;    // "solver.tolerance"
  std::string value;   // JSON, or bare text
  std::string option;  // as it was typed, for messages
};

struct SceneOptions {
  std::vector<SceneOverride> overrides;    // applied in order
  std::optional<double> default_duration;  // s, for a scene that gives none
};

struct LoadedScene : BuiltScene {
  std::vector<std::filesystem::path> files;  // the scene's own, and those that it refers to
  std::string tables;  // its "materials" and "shapes" as JSON, each with a comma after, for bodies that are added later
};

// Returns a scene that the engine can take as it is, or throws an InputError that names the place and the fix.
LoadedScene read_scene(const std::filesystem::path& file, const SceneOptions& options = {});
LoadedScene read_scene(JsonDocument& document, const SceneOptions& options = {});

}  // namespace kiln
