#pragma once

#include "io/scene/scene_files.h"

namespace kiln {

// The "glue" in a body's "fracture", which waits until all bodies are known.
struct FractureGlue {
  JsonValue value;
  std::string prefix;  // of the names in its file
  std::vector<std::string> pieces;
};

// Appends the bonds to the scene's joints, in order of their bodies.
void read_glue(const SceneFiles& files, std::span<const FractureGlue> of_fractures, SceneContext& context);

}  // namespace kiln
