// What the scene imposes at the start of a step: cues, keys, deformation and the kill bounds.
#pragma once

#include <map>

#include "core/sim/world.h"

namespace kiln {

// The colliders of deforming bodies, in their present form.
using DeformedColliders = std::map<BodyId, Collider>;

// Makes bodies appear, vanish, wake and come free, if their time has come. A cue between two steps is taken at the
// later one; a body that starts to move then is first carried on from its true time.
void take_cues(const Model& model, State& state, StepLog& log);

// Places the movers for a step that ends at `until`, and wakes the sleepers that they or a changing force disturb.
void move_movers(const Model& model, State& state, double until, DeformedColliders& deformed, StepLog& log);

}  // namespace kiln
