#pragma once

#include "io/scene/scene_context.h"

namespace kiln {

void read_joints(const JsonValue& list, SceneContext& context);

}  // namespace kiln
