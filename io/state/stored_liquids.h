// The liquids of a stored state.
#pragma once

#include "io/json/json_text.h"
#include "io/state/state_file.h"

namespace kiln {

std::vector<JsonLine> liquid_lines(const StoredState& state, const SceneDescription& scene);

// Once the bodies and the deformables are read. It wakes any liquid whose surroundings have changed, and what is near
// one that has. A liquid that the state lacks starts from its fills.
void read_stored_liquids(const JsonValue& root, const SceneDescription& scene, StateFit fit, StoredState& state,
                         std::vector<std::string>& misfits);

}  // namespace kiln
