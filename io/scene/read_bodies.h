#pragma once

#include "io/scene/scene_files.h"

namespace kiln {

// Reads the scene's bodies, with their materials and shapes. They are read in the order of their names, so the order
// in the file changes nothing.
void read_bodies(const SceneFiles& files, SceneContext& context);

}  // namespace kiln
