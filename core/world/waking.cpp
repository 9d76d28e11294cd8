#include "core/world/waking.h"

#include <set>

namespace kiln {

void wake_neighbours(const Model& model, State& state, BodyId body, double dt, StepLog& log) {
  std::vector<BodyId> sleepers;
  PairState trial;
  std::vector<Contact> found;
  state.broad_phase.for_neighbours(body, [&](BodyId other) {
    const PairId id = state.bodies[other].role == Role::kAsleep ? state.broad_phase.find(other, body) : kNone;
    if (id == kNone) return;
    trial = state.pairs[id].near ? *state.pairs[id].near : PairState{};
    if (collide_broad_phase_pair(model, state, id, dt, state.bodies[body].speculative_margin, trial, found).near)
      sleepers.push_back(other);
  });
  std::ranges::sort(sleepers);
  for (const BodyId sleeper : sleepers) wake(state, sleeper, log);
  for_partners(model, state, body, [&](BodyId partner) { wake(state, partner, log); });
}

std::vector<BodyId> with_awake_neighbours(const Model& model, const State& state, std::vector<BodyId> bodies) {
  std::set<BodyId> found(bodies.begin(), bodies.end());
  const auto add = [&](BodyId other) {
    if (state.bodies[other].role == Role::kAwake && found.insert(other).second) bodies.push_back(other);
  };
  while (!bodies.empty()) {
    const BodyId body = bodies.back();
    bodies.pop_back();
    for (const auto& [other, pair] : state.broad_phase.links_of(body)) {
      if (state.pairs[pair].near) add(other);
    }
    for_partners(model, state, body, add);
  }
  return {found.begin(), found.end()};
}

void tidy_awake(State& state) {
  std::erase_if(state.awake, [&](BodyId body) { return state.bodies[body].role != Role::kAwake; });
  if (!std::ranges::is_sorted(state.awake)) std::ranges::sort(state.awake);
}

}  // namespace kiln
