#pragma once

#include "io/scene/scene_files.h"

namespace kiln {

// Reads the joints, springs and forces of a scene's files, once its bodies are there.
void read_connections(const SceneFiles& files, SceneContext& context);

}  // namespace kiln
