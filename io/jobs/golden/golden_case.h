// The tests in a folder of goldens. Each is a scene, or a small file that names a scene and says how to test it.
#pragma once

#include "core/scene/keywords.h"
#include "io/jobs/golden/comparison.h"
#include "io/json/json_value.h"
#include "io/scene/read_scene.h"

namespace kiln {

enum class GoldenForm : std::uint8_t { kCache, kHashes, kOutcomesOnly };
KILN_WORDS(GoldenForm, "cache", "hashes", "none")

enum class GoldenCommand : std::uint8_t { kBake, kSettle };
KILN_WORDS(GoldenCommand, "bake", "settle")

struct GoldenCase {
  std::filesystem::path scene;
  GoldenCommand command = GoldenCommand::kBake;
  std::vector<SceneOverride> overrides;
  std::optional<std::filesystem::path> state;
  std::optional<GoldenForm> form;
  std::optional<Tolerances> tolerances;
};

struct GoldenFolder {
  std::vector<std::filesystem::path> cases;    // by name
  std::vector<std::filesystem::path> orphans;  // goldens whose case is gone
};

std::string json_text_of(const JsonValue& value);  // on one line

// Looks at the .json files directly in the folder. One that cannot be parsed counts as a case, so that it fails.
// Throws InputError if there is no case.
GoldenFolder list_golden_folder(const std::filesystem::path& folder);

GoldenCase read_golden_case(const std::filesystem::path& file);  // throws InputError

// NAME.golden.kiln or NAME.golden.json, beside NAME.json.
std::filesystem::path golden_path(const std::filesystem::path& case_file, GoldenForm form);

}  // namespace kiln
