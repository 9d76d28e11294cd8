// The "joints" of a state file. A joint is known by its name, and a bond of glue by the names of its two bodies.
#pragma once

#include "core/scene/scene.h"
#include "core/scene/stored_state.h"
#include "io/json/json_text.h"
#include "io/json/json_value.h"

namespace kiln {

JsonLine line_for(const StoredJoint& joint, const SceneDescription& scene);

// Those that the scene no longer has add a warning.
std::vector<StoredJoint> read_stored_joints(const JsonValue& list, const SceneDescription& scene,
                                            std::vector<std::string>& warnings);

}  // namespace kiln
