// What a golden was made from, key by key as its author wrote it. The fingerprint tells whether that changed, and this
// tells where.
#pragma once

#include <map>

#include "io/jobs/golden/golden_case.h"

namespace kiln {

using Recipe = std::map<std::string, std::string>;  // by a path such as "bodies[crate].mass", or by a file's name

// `files` are those that the scene was read from, with its own first.
Recipe recipe_of(const GoldenCase& test, std::span<const std::filesystem::path> files);

// To and from Fingerprint::recipe.
std::string recipe_text(const Recipe& recipe);
Recipe parse_recipe(std::string_view text);

// A line for each of the first few, as in "bodies[crate].mass changed from 2 to 3".
std::vector<std::string> recipe_changes(const Recipe& before, const Recipe& after);

}  // namespace kiln
