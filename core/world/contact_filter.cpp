#include "core/world/contact_filter.h"

namespace kiln {

ContactFilter filter_out(const std::vector<BodyPair>& pairs) {
  return [&pairs](const State& state, PairId id) {
    const BodyPair& ends = state.broad_phase.bodies_of(id);
    return std::ranges::none_of(pairs, [&](const BodyPair& pair) { return pair.a == ends.a && pair.b == ends.b; });
  };
}

void FilteredPairs::ask(State& state, std::span<const BodyId> bodies, NearPairs& near) {
  if (!filter) return;
  for (const BodyId body : bodies) {
    for (const auto& [other, id] : state.broad_phase.links_of(body)) {
      if (!near.is_near(id) || !asked_.emplace(std::minmax(body, other)).second || filter(state, id)) continue;
      state.pairs[id] = {.jointed = true};
      near.drop(id);
      refused_.push_back(state.broad_phase.bodies_of(id));
    }
  }
}

void FilteredPairs::end_step(const Model& model, State& state) {
  for (const auto& [a, b] : refused_) {
    state.bodies[a].just_placed = state.bodies[b].just_placed = true;
    const PairId id = pair_of(model, state, a, b);
    if (id == kNone) continue;
    state.pairs[id].jointed = false;
    state.apart_until[id] = 0;
  }
  asked_.clear();
  refused_.clear();
}

}  // namespace kiln
