// What a body's settings add to other parts of the scene, once the body has its id.
#pragma once

#include <span>

#include "core/scene/scene.h"

namespace kiln {

struct BodyTraits {
  double gravity_factor = 1;
  bool is_trigger = false;
};

// One for each body. Their collision groups must be set.
void apply_traits(std::span<const BodyTraits> traits, SceneDescription& scene);

}  // namespace kiln
