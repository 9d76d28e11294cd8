// The state that a run starts from, and the one that it leaves for another to start from.
#pragma once

#include "core/world/world.h"

namespace kiln {

// The scene at time 0, with the bodies, contacts and joints that `start` has in place of its own.
State initial_state(const Model& model, const StoredState& start);

// Every dynamic body and loaded contact. `motions` are by body, and free of lag.
StoredState stored_state(const Model& model, const State& state, std::span<const Motion> motions);

// Extends a state to the latent bodies that the model has beyond it.
void admit_latent_bodies(const Model& model, State& state);

}  // namespace kiln
