#pragma once

#include "io/scene/scene_context.h"

namespace kiln {

// Reads a body's mass, centre of mass and inertia. If the body is ever dynamic, checks that its shape can have them.
void read_mass(const JsonValue& value, BodyDescription& body, const SceneContext& context);

}  // namespace kiln
