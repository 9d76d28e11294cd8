#include "core/sim/near_pairs.h"

#include "core/base/parallel.h"

namespace kiln {

void NearPairs::collide_pairs_of(const Model& model, State& state, BodyId body, double dt, Found& found) {
  const Odometer& own = state.odometers[body];
  found.due.clear();
  for (const BroadPhase::Link& link : state.broad_phase.links_of(body)) {
    const auto [other, id] = link;
    if (other < body && wave_of_[other] == wave_) continue;  // the lower of two bodies does their pair
    if (state.apart_until[id] > own.horizon + state.odometers[other].horizon || is_near(id)) continue;
    found.due.push_back(link);
    // The pairs lie all over memory, and the first touch of each is much of what it costs.
    const char* bytes = reinterpret_cast<const char*>(&state.pairs[id]);
    for (std::size_t at = 0; at < sizeof(PairState); at += 64) __builtin_prefetch(bytes + at);
  }
  for (const auto& [other, id] : found.due) {
    if (state.bodies[other].role == Role::kAbsent) continue;
    if (!state.broad_phase.still_overlaps(id)) {
      found.parted.push_back(id);
      continue;
    }
    const BodyId a = std::min(body, other), b = std::max(body, other);
    PairState& pair = state.pairs[id];
    const double slack = state.bodies[a].slack + state.bodies[b].slack;
    const Nearness nearness =
        collide_pair(model, state.placements[a], state.placements[b], dt, slack, pair.current(), pair);
    if (nearness.near) {
      near_in_[id] = step_;
      gained_in_[body] = search_;
      if (state.bodies[other].role == Role::kAsleep) found.sleepers.push_back(other);
    } else {
      pair.current().clear();
      state.apart_until[id] = own.travel + state.odometers[other].travel + nearness.least_gap;
    }
  }
  for_partners(model, state, body, [&](BodyId partner) {
    if (state.bodies[partner].role == Role::kAsleep) found.sleepers.push_back(partner);
  });
}

void NearPairs::find(const Model& model, State& state, double dt, std::vector<BodyId>& bodies, StepLog& log) {
  constexpr std::size_t kChunk = 16;
  const std::size_t were_awake = state.awake.size();
  wave_of_.resize(state.bodies.size()), gained_in_.resize(state.bodies.size());
  ++search_;
  for (std::size_t done = 0; done < bodies.size();) {
    const std::span<const BodyId> wave(bodies.begin() + done, bodies.end());
    done = bodies.size();
    ++wave_;
    for (const BodyId body : wave) wave_of_[body] = wave_;
    update_bounds(model, state, wave, dt);
    near_in_.resize(state.pairs.size());

    found_.resize(std::max(found_.size(), chunk_count(wave.size(), kChunk)));
    const std::span found = std::span(found_).first(chunk_count(wave.size(), kChunk));
    parallel_chunks(wave.size(), kChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
      found[chunk].sleepers.clear(), found[chunk].parted.clear();
      for (const BodyId body : wave.subspan(begin, end - begin)) collide_pairs_of(model, state, body, dt, found[chunk]);
    });
    const std::size_t first_woken = state.awake.size();
    for (const Found& chunk : found) {
      for (const PairId pair : chunk.parted) state.broad_phase.remove(pair);
      for (const BodyId sleeper : chunk.sleepers) wake(state, sleeper, log);
    }
    bodies.insert(bodies.end(), state.awake.begin() + first_woken, state.awake.end());
  }
  if (state.awake.size() > were_awake) std::sort(state.awake.begin(), state.awake.end());
}

}  // namespace kiln
