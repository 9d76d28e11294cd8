#pragma once

#include "core/scene/scene.h"

namespace kiln::cli {

// Sets up the C library's allocator, for the whole process, to suit a run of this scene.
void tune_allocator(const SceneDescription& scene);

}  // namespace kiln::cli
