// Bodies that follow an earlier bake. For the simulation they are kinematic, and frames show the take's very numbers.
#pragma once

#include "core/frame/take.h"
#include "core/scene/stored_state.h"

namespace kiln {

// Gives the take's bodies keys, and drops the ties that no longer bear on anything. Leaves in the take only the events
// that the run will not have of itself.
void follow_take(Take& take, SceneDescription& scene, StoredState& start);

void show_take(const Take& take, Shot& shot);
void show_take(const Take& take, Frame& frame);

}  // namespace kiln
