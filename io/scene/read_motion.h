#pragma once

#include "io/scene/scene_context.h"

namespace kiln {

// Reads how a body starts and is directed: its pose, velocities, sleep, keys and cues. Its type is already set.
void read_motion(const JsonValue& value, BodyDescription& body, SceneContext& context);

}  // namespace kiln
