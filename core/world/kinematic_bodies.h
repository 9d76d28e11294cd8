// Bodies that the scene moves, and no force does: by keyframes, by deformation or as conveyor belts.
#pragma once

#include <map>

#include "core/world/world.h"

namespace kiln {

// The collider of a deforming body, in its form for the step that starts at `time` and lasts `dt`.
struct DeformedCollider {
  Collider collider;
  double time = 0, dt = 0;
};
using DeformedColliders = std::map<BodyId, DeformedCollider>;

void deform_body(const Model& model, BodyId body, double time, double dt, DeformedColliders& deformed);

// Places the kinematic bodies for a step that ends at `until`, and wakes the sleepers that they or a changing force
// disturb. Returns the sleepers that a force will reach only later in the step, each with its time.
std::vector<Cue> move_kinematic_bodies(const Model& model, State& state, double until, DeformedColliders& deformed,
                                       StepLog& log);

}  // namespace kiln
