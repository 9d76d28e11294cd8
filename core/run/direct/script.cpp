#include "core/run/direct/script.h"

namespace kiln {

TargetMiss miss_of(const Model& model, Stepper& stepper, const State& state, const Target& target) {
  std::optional<State> branch;
  if (target.time > state.time + model.instant()) stepper.step(branch.emplace(state), target.time);
  const BodyState& body = (branch ? *branch : state).bodies[target.body];
  const Pose pivot = pivot_pose(model.inertias[target.body], body.motion.pose);
  TargetMiss miss{.is_absent = body.role == Role::kAbsent};
  if (target.position) miss.offset = pivot.position - *target.position;
  if (target.any_height) miss.offset -= target.up * dot(miss.offset, target.up);
  if (target.rotation) miss.turn = to_rotation_vector(pivot.rotation * conjugate(*target.rotation));
  if (target.top) miss.turn = to_rotation_vector(rotation_between(target.up, rotate(pivot.rotation, *target.top)));
  return miss;
}

void Script::measure_targets(const Model& model, Stepper& stepper, const State& state, double until) {
  for (std::size_t t = 0; t < targets.size(); ++t) {
    if (is_due(model, state, until, targets[t])) steering.results[t].baked = miss_of(model, stepper, state, targets[t]);
  }
}

void Script::add_events(double after, double until, std::vector<Event>& events) const {
  const auto first_after = [&](double time) {
    return std::ranges::upper_bound(replayed_events, time, {}, &Event::time);
  };
  events.insert(events.end(), first_after(after), first_after(until));
}

}  // namespace kiln
