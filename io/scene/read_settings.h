#pragma once

#include "io/scene/scene_context.h"

namespace kiln {

// Reads the scene's units, up, gravity, time, solver, sleep and kill_bounds.
void read_settings(const JsonValue& root, SceneContext& context);

}  // namespace kiln
