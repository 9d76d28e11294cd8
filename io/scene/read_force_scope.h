// The keys that every force has: where, when and on what it acts.
#pragma once

#include "io/scene/scene_context.h"

namespace kiln {

// Reads "region", "body" or "bodies", and either "start" and "end" or a blow's "time". The force's effect is set.
void read_force_scope(const JsonValue& value, SceneContext& context, ForceDescription& force);

// {"min", "max"} or {"centre", "radius"}
Region read_region(const JsonValue& value);

}  // namespace kiln
