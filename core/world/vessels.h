#pragma once

#include "core/world/world.h"

namespace kiln {

// Swamps the hollows that water has reached, and tells the model which are dry for the coming step, and what lies in
// them.
void flood_vessels(const Model& model, State& state);

}  // namespace kiln
