// Tells from the digests in a state what may have changed since it was stored.
#pragma once

#include <string>
#include <vector>

#include "core/run/settle/edits.h"
#include "io/json/json_value.h"

namespace kiln {

// `state` is what was read from `root`.
Edits find_edits(const JsonValue& root, const SceneDescription& scene, const StoredState& state);

// Reads a state for a shot to start from. What an edit of the scene has disturbed starts awake, with a warning.
StoredState read_starting_state(const JsonValue& root, const SceneDescription& scene,
                                std::vector<std::string>& warnings);

}  // namespace kiln
