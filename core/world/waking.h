// Waking what a body disturbs. Islands fall asleep in rigid/island/sleep.h.
#pragma once

#include "core/world/world.h"

namespace kiln {

// Wakes the sleepers that are tied to `body`, or that it may touch within `dt`.
void wake_neighbours(const Model& model, State& state, BodyId body, double dt, StepLog& log);

// Rising: the bodies, and the awake ones that they are near or tied to, directly or not.
std::vector<BodyId> with_awake_neighbours(const Model& model, const State& state, std::vector<BodyId> bodies);

// Sorts `state.awake`, and drops the bodies that are no longer awake.
void tidy_awake(State& state);

}  // namespace kiln
