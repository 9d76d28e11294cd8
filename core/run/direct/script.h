// What a director asks of a run, in the run's own order of bodies.
#pragma once

#include "core/world/step.h"

namespace kiln {

// By how much the body misses. `state` is at the target's time, or at the start of the step that holds it.
TargetMiss miss_of(const Model& model, Stepper& stepper, const State& state, const Target& target);

// Whether the target's time falls in the step from the state's time to `until`, or on its start.
inline bool is_due(const Model& model, const State& state, double until, const Target& target) {
  return target.time >= state.time - model.instant() && target.time < until - model.instant();
}

struct Script {
  std::vector<Target> targets;
  Steering steering;
  std::vector<Event> replayed_events;  // by time

  // Before the step to `until`.
  void measure_targets(const Model& model, Stepper& stepper, const State& state, double until);
  void add_events(double after, double until, std::vector<Event>& events) const;
};

}  // namespace kiln
