// Carries edits out. They come in three parts, since a frame inside a step takes that step again on a copy of the
// state.
#pragma once

#include "core/run/live/edit.h"
#include "core/world/world.h"

namespace kiln {

// Once, before the step of this index: replaces the keys of the kinematic bodies and motors that the edits drive.
// `scene` is the model's.
void rekey(std::span<const Edit> edits, std::int64_t step, const Model& model, SceneDescription& scene);

// On each state that is about to take that step: places and removes bodies.
void place_and_remove(std::span<const Edit> edits, const Model& model, State& state, StepLog& log);

// Before each step, in place of those of the last: has the model give the forces, and the impulses if `is_first`.
void apply_loads(std::span<const Edit> edits, bool is_first, const State& state, Model& model);

}  // namespace kiln
