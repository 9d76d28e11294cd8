#pragma once

#include "io/scene/scene_context.h"

namespace kiln {

inline constexpr std::string_view kInterpolationWords[] = {"linear", "smooth"};

// What a key leaves out is as in the key before, or for the first as in `body_pose`.
std::vector<Key> read_keys(const JsonValue& list, const Pose& body_pose, SceneContext& context);

// Reads how a body starts and is directed: its pose, velocities, sleep, keys and cues. Its type is already set.
void read_motion(const JsonValue& value, BodyDescription& body, SceneContext& context);

}  // namespace kiln
