#include "core/world/cues.h"

#include "core/world/clusters.h"
#include "core/world/waking.h"

namespace kiln {
namespace {

void take_out(State& state, const Cue& cue, StepLog& log) {
  state.bodies[cue.body].role = Role::kAbsent;
  state.bodies[cue.body].motion.velocity = {};
  log.events.push_back({cue.kind, cue.time, cue.body});
}

void wake_what_it_holds(const Model& model, State& state, BodyId body, StepLog& log) {
  state.placements[body].position = state.bodies[body].motion.pose.position;
  wake_neighbours(model, state, body, model.step, log);
}

void set_free(State& state, BodyId body, const Motion motion) {
  state.bodies[body] = {.motion = motion, .expected = motion.velocity, .role = Role::kAwake};
  state.awake.push_back(body);
}

void take_cue(const Model& model, State& state, const Cue& cue, StepLog& log) {
  BodyState& body = state.bodies[cue.body];
  if (cue.kind == EventKind::kWake) return wake(state, cue.body, log);
  if (cue.kind == EventKind::kAppear) {
    body.role = first_role(model, cue.body);
    if (body.role == Role::kAwake) set_free(state, cue.body, body.motion);
    if (body.role == Role::kStatic) wake_neighbours(model, state, cue.body, model.step, log);
    state.broad_phase.for_neighbours(cue.body, [&](BodyId other) { state.bodies[other].just_placed = true; });
  } else if (cue.kind == EventKind::kRelease) {
    if (body.role != Role::kKeyed) return;
    set_free(state, cue.body, model.motion_at(cue.body, cue.time, Side::kBefore));
  } else {
    if (body.role == Role::kAbsent) return;
    wake_what_it_holds(model, state, cue.body, log);
    return take_out(state, {state.time, cue.kind, cue.body}, log);
  }
  log.events.push_back({cue.kind, cue.time, cue.body});
}

// After the cues whose events are the log's from `first` on.
void tidy_after_cues(const Model& model, State& state, std::size_t first, StepLog& log) {
  if (log.events.size() == first) return;
  tidy_awake(state);
  std::vector<Cue> taken;
  for (const Event& event : std::span(log.events).subspan(first)) taken.push_back({event.time, event.kind, event.a});
  reform_clusters(model, state, taken, log);
}

}  // namespace

void take_cues(const Model& model, State& state, StepLog& log) {
  const std::size_t events = log.events.size();
  while (state.next_cue < model.cues.size() && model.cues[state.next_cue].time <= state.time + model.instant()) {
    take_cue(model, state, model.cues[state.next_cue++], log);
  }
  for (std::size_t i = 0; model.scene.kill_bounds && i < state.awake.size(); ++i) {
    const BodyId id = state.awake[i];
    const BodyState& body = state.bodies[id];
    if (body.role != Role::kAwake || contains(*model.scene.kill_bounds, body.motion.pose.position)) continue;
    take_cue(model, state, {state.time, EventKind::kLeftBounds, id}, log);
  }
  tidy_after_cues(model, state, events, log);
}

void take_cues(const Model& model, State& state, std::span<const Cue> cues, StepLog& log) {
  const std::size_t events = log.events.size();
  for (const Cue& cue : cues) take_cue(model, state, cue, log);
  tidy_after_cues(model, state, events, log);
}

std::span<const Cue> cues_within(const Model& model, const State& state, double until) {
  const auto first = std::ranges::upper_bound(model.cues, state.time + model.instant(), {}, &Cue::time);
  return {first, std::ranges::lower_bound(first, model.cues.end(), until - model.instant(), {}, &Cue::time)};
}

void InnerCues::clear() {
  cues_ = {};
  wake_times_.clear();
}

void InnerCues::admit(const Model& model, State& state, double until) {
  clear();
  cues_ = cues_within(model, state, until);
  for (const Cue& cue : cues_) {
    if (cue.kind == EventKind::kAppear) state.bodies[cue.body].role = first_role(model, cue.body);
  }
}

void InnerCues::begin(const Model& model, State& state, std::span<const Cue> forced, StepLog& log) {
  if (cues_.empty() && forced.empty()) return;
  taken_.clear();
  for (const Cue& cue : cues_) {
    const BodyState& body = state.bodies[cue.body];
    const bool enters = cue.kind == EventKind::kAppear && first_role(model, cue.body) == Role::kAwake;
    const bool is_released = cue.kind == EventKind::kRelease && body.role == Role::kKeyed &&
                             cue.time <= model.scene.bodies[cue.body].vanish_time;
    if (enters || is_released) set_free(state, cue.body, body.motion);
    if (is_released || cue.kind == EventKind::kAppear) taken_.push_back(cue);
  }
  tidy_awake(state);
  reform_clusters(model, state, cues_, log);
  wide_awake_ = state.awake;

  const auto plan_waking = [&](const Cue& cue) {
    if (state.bodies[cue.body].role == Role::kKeyed || wake_time(cue.body) <= cue.time) return;
    wake_times_[cue.body] = cue.time;
    wake(state, cue.body, log);
  };
  std::ranges::for_each(forced, plan_waking);
  for (const Cue& cue : cues_) {
    const Role role = state.bodies[cue.body].role;
    if (role == Role::kAbsent) continue;
    if (cue.kind == EventKind::kWake) plan_waking(cue);
    if (cue.kind == EventKind::kVanish) wake_what_it_holds(model, state, cue.body, log);
    if (cue.kind == EventKind::kAppear && (role == Role::kStatic || role == Role::kKeyed))
      wake_neighbours(model, state, cue.body, model.step, log);
  }
  tidy_awake(state);
}

double InnerCues::wake_time(BodyId body) const {
  if (std::ranges::binary_search(wide_awake_, body)) return -kInfinity;
  const auto planned = wake_times_.find(body);
  return planned != wake_times_.end() ? planned->second : kInfinity;
}

void InnerCues::finish(const Model& model, State& state, StepLog& log) {
  for (const Cue& cue : taken_) log.events.push_back({cue.kind, cue.time, cue.body});
  for (const Cue& cue : cues_) {
    BodyState& body = state.bodies[cue.body];
    if (cue.kind != EventKind::kVanish || body.role == Role::kAbsent) continue;
    if (body.role == Role::kKeyed) body.motion = model.motion_at(cue.body, cue.time, Side::kBefore);
    take_out(state, cue, log);
  }
  state.next_cue += cues_.size();
  reform_clusters(model, state, cues_, log);
  tidy_awake(state);
}

}  // namespace kiln
