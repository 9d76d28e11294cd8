// A body that deforms until its release_time, and is rigid from then on.
#pragma once

#include "core/scene/scene.h"

namespace kiln {

bool has_animation(const Shape& shape);

// Does nothing unless the body deforms and is released. It then gets shapes of its own, whose animations end in the
// form that they are released in, and keys that give it the rigid velocity which best fits that of its surface.
void stiffen_at_release(BodyDescription& body, SceneDescription& scene);

}  // namespace kiln
