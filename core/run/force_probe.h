#pragma once

#include "core/world/snapshot.h"

namespace kiln {

// The forces as `state` last solved them, at the places that the snapshot and the frame's bodies show. It changes
// nothing that is simulated.
FrameForces probe_forces(const Model& model, const State& state, const Snapshot& snapshot,
                         std::span<const BodySample> bodies);

}  // namespace kiln
