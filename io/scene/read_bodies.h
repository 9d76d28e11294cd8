#pragma once

#include "io/scene/read_glue.h"
#include "io/scene/scene_tables.h"

namespace kiln {

// Reads the scene's bodies, with their materials and shapes. They are read in the order of their names, so the order
// in the file changes nothing. Returns the glue that fractured bodies ask for.
std::vector<FractureGlue> read_bodies(const SceneFiles& files, SceneTables& tables, SceneContext& context);

}  // namespace kiln
