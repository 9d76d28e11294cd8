// The end of a step, where what its islands found reaches the state.
#include "core/world/clusters.h"
#include "core/world/load_island.h"
#include "core/world/step.h"

namespace kiln {

void Stepper::add_island_logs(StepLog& log) const {
  for (std::size_t index = 0; index < islands_.count(); ++index) log.add(*logs_[islands_.bodies_of(index)[0]]);
}

void Stepper::commit_joints(State& state) {
  constexpr std::size_t kChunk = 4 * kIslandChunk;
  std::vector<std::vector<std::uint32_t>> broken(chunk_count(state.awake.size(), kChunk));
  parallel_for(state.awake.size(), kChunk, [&](std::size_t i) {
    for_own_joints(model_, state, islands_, state.awake[i], [&](std::uint32_t joint) {
      state.joints[joint] = joint_outcomes_[joint];
      for (std::uint32_t k = model_.joint_block_starts[joint]; k < model_.joint_block_starts[joint + 1]; ++k)
        state.joint_forces[k] = joint_force_outcomes_[k];
      if (state.joints[joint].broken) broken[i / kChunk].push_back(joint);
    });
  });
  for (const std::vector<std::uint32_t>& chunk : broken) {
    for (const std::uint32_t joint : chunk) release_ends(model_, state, joint);
  }
}

void Stepper::commit_cues(State& state, StepLog& log) {
  cued_.clear();
  if (inner_cues_.empty()) return;
  std::ranges::copy_if(state.awake, std::back_inserter(cued_), [&](BodyId body) { return outcomes_[body].cued; });
  for (Event& event : log.events) {
    if (event.kind == EventKind::kWake) event.time = std::max(event.time, outcomes_[event.a].woke_at);
  }
  std::erase_if(log.events, [](const Event& event) { return event.time == kInfinity; });
  inner_cues_.finish(model_, state, log);
  for (const Cue& cue : inner_cues_.cues()) {
    note_change(state, cue.body, state.time);
    if (cue.kind != EventKind::kWake) cued_.push_back(cue.body);
  }
  std::ranges::sort(cued_);
}

void Stepper::commit(State& state, double until, StepLog& log) {
  state.time = until;
  parallel_for(state.awake.size(), 2 * kIslandChunk, [&](std::size_t i) {
    const BodyId id = state.awake[i];
    const BodyState& body = state.bodies[id] = std::move(stepped_[id]);
    outcomes_[id].implicit_retries = 0;
    if (body.role == Role::kAsleep) update_placement(model_, state, id, {});
  });
  for (const BodyId id : state.awake) note_change(state, id, state.time);
  if (model_.plain_joints > 0) commit_joints(state);
  const std::size_t known = log.events.size();
  add_island_logs(log);
  note_broken_bonds(model_, state, std::span(log.events).subspan(known));
  const auto fell_asleep = [](const Event& event) { return event.kind == EventKind::kSleep; };
  if (std::any_of(log.events.begin() + known, log.events.end(), fell_asleep)) {
    std::erase_if(state.awake, [&](BodyId body) { return state.bodies[body].role != Role::kAwake; });
  }
  clock_.charge(Stage::kIslands);
}

}  // namespace kiln
