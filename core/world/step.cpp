#include "core/world/step.h"

#include <atomic>
#include <utility>

#include "core/rigid/island/activity.h"
#include "core/world/load_island.h"
#include "core/world/missed_contacts.h"
#include "core/world/vessels.h"

namespace kiln {
namespace {

// Each attempt at a step carries an impact at least one body further. The number is chosen to bound the time of a step;
// beyond it, the bake warns "too_fast".
constexpr int kMostAttempts = 16;

bool is_finite(const Motion& motion) {
  const auto& [position, rotation] = motion.pose;
  return std::isfinite(position.x + position.y + position.z + dot(rotation, rotation) +
                       length_squared(motion.velocity.linear) + length_squared(motion.velocity.angular));
}

void show_woken_as_they_slept(const State& state, Snapshot& snapshot) {
  for (const BodyId body : state.awake) {
    if (snapshot.roles[body] != Role::kAwake) snapshot.motions[body] = state.bodies[body].motion;
  }
}

}  // namespace

Stepper::Stepper(const Model& model, StageClock& clock)
    : model_(model),
      clock_(clock),
      support_loads_(model.bodies.size()),
      stepped_(model.bodies.size()),
      outcomes_(model.bodies.size()),
      logs_(model.bodies.size()),
      joint_outcomes_(model.plain_joints),
      joint_force_outcomes_(model.joint_block_starts[model.plain_joints]) {}

StepLog Stepper::step(State& state, double until, Snapshot* snapshot) {
  StepLog log;
  apply_cues(state, log);
  if (snapshot != nullptr) begin_snapshot(state, *snapshot);
  inner_cues_.admit(model_, state, until);
  inner_cues_.begin(model_, state, apply_keyframes(state, until, snapshot, log), log);

  // Contacts are found along each body's expected path. Islands in which one left it are stepped again, and so
  // are those whose support gave way.
  std::vector<BodyId> pending = state.awake;
  for (int attempt = 0; detect_collisions(state, until, attempt, pending, log); ++attempt) {
    build_islands(state);
    step_islands(state, until, pending, options_for(attempt, snapshot));
    pending = find_misjudged(state, until);
  }

  if (snapshot != nullptr) finish_snapshot(state, *snapshot);
  commit(state, until, log);
  filtered_.end_step(model_, state);
  commit_cues(state, log);
  return log;
}

StepLog Stepper::observe(State& state, Snapshot& snapshot) {
  StepLog log;
  const double until = state.time + model_.step;
  apply_cues(state, log);
  inner_cues_.clear();
  begin_snapshot(state, snapshot);
  apply_keyframes(state, until, &snapshot, log);
  std::vector<BodyId> bodies = state.awake;
  near_.find(model_, state, model_.step, bodies, log);
  filtered_.ask(state, bodies, near_);
  islands_.build(model_, state, near_, false);
  step_islands(state, until, bodies, {.snapshot = snapshot.motions, .snapshot_only = true});
  show_woken_as_they_slept(state, snapshot);
  filtered_.end_step(model_, state);
  add_island_logs(log);
  clock_.charge(Stage::kOutput);
  return log;
}

const Collider& Stepper::collider_of(BodyId body) const {
  const auto form = deformed_.find(body);
  return form != deformed_.end() ? form->second.collider : *model_.bodies[body].collider;
}

void Stepper::apply_cues(State& state, StepLog& log) {
  take_cues(model_, state, log);
  // A cue comes after whatever the last step did at this time.
  for (const Event& event : log.events) note_change(state, event.a, std::nextafter(state.time, kInfinity));
  clock_.charge(Stage::kCues);
}

void Stepper::begin_snapshot(const State& state, Snapshot& snapshot) {
  snapshot.copy_bodies(state);
  clock_.charge(Stage::kOutput);
}

std::vector<Cue> Stepper::apply_keyframes(State& state, double until, Snapshot* snapshot, StepLog& log) {
  std::vector<Cue> forced = move_kinematic_bodies(model_, state, until, deformed_, log);
  if (snapshot != nullptr) {
    for (const BodyId body : model_.kinematic_bodies) snapshot->motions[body] = state.bodies[body].motion;
  }
  flood_vessels(model_, state);
  near_.begin_step();
  clock_.charge(Stage::kCues);
  return forced;
}

// Runs the broad and narrow phases for the `pending` bodies, and returns whether any island is left to step.
bool Stepper::detect_collisions(State& state, double until, int attempt, std::vector<BodyId>& pending, StepLog& log) {
  const bool is_retry = attempt > 0;
  if (is_retry && pending.empty()) return false;
  if (attempt == kMostAttempts) {
    log.too_fast = pending[0];
    return false;
  }
  const std::size_t escaped = pending.size();
  near_.find(model_, state, until - state.time, pending, log);
  filtered_.ask(state, pending, near_);
  if (is_retry) drop_those_that_stand(state, until - state.time, escaped, pending);
  clock_.charge(Stage::kCollision);
  return !is_retry || !pending.empty();
}

// The first `escaped` of the pending bodies were misjudged, and the rest have just woken.
void Stepper::drop_those_that_stand(const State& state, double dt, std::size_t escaped,
                                    std::vector<BodyId>& pending) const {
  const AttemptedStep attempt{model_, state, stepped_, islands_, near_, dt};
  std::vector<std::atomic<bool>> is_redone(islands_.count());
  parallel_for(escaped, 4, [&](std::size_t i) {
    const BodyId body = pending[i];
    const Outcome& outcome = outcomes_[body];
    std::atomic<bool>& redone = is_redone[islands_.island_of(body)];
    if (redone || (outcome.knew_neighbours && !near_.has_new_neighbour(body))) return;
    if (!outcome.may_stand || attempt.missed_contact(body)) redone = true;
  });
  const auto stands = [&](BodyId body) { return !is_redone[islands_.island_of(body)]; };
  const auto woken = pending.begin() + static_cast<std::ptrdiff_t>(escaped);
  pending.erase(std::remove_if(pending.begin(), woken, stands), woken);
}

void Stepper::build_islands(const State& state) {
  islands_.build(model_, state, near_, true);
  clock_.charge(Stage::kIslands);
}

IslandStepOptions Stepper::options_for(int attempt, Snapshot* snapshot) const {
  return {.collide_first = attempt > 0,
          .snapshot = snapshot != nullptr ? std::span(snapshot->motions) : std::span<Motion>(),
          .may_give_up = attempt < kMostAttempts / 4,
          .rough_snapshot = snapshot != nullptr && model_.accuracy.blends_frames};
}

void Stepper::finish_snapshot(const State& state, Snapshot& snapshot) const {
  show_woken_as_they_slept(state, snapshot);
  for (const BodyId body : state.awake) snapshot.touched[body] = outcomes_[body].touched ? 1 : 0;
}

void Stepper::step_island(State& state, double until, std::size_t index, const IslandStepOptions& options,
                          Worker& worker) {
  Island& island = worker.island;
  load_island(model_, state, islands_, index, stepped_, island);
  support_loads_.load(model_, until - state.time, island);
  for (const IslandJoint& joint : island.joints) prefetch(joint_outcomes_[joint.index]);
  island.start = state.time;
  island.end = until;
  // A body that has only just woken has no outcome of this step, and its pairs are new, so either answer serves.
  island.stale_contacts.resize(options.collide_first ? island.size() : 0);
  island.implicit_retries.resize(island.size());
  parallel_for(island.size(), kCheapLoopChunk, [&](std::size_t n) {
    island.implicit_retries[n] = outcomes_[island.ids[n]].implicit_retries;
    if (options.collide_first) island.stale_contacts[n] = outcomes_[island.ids[n]].stale_contacts ? 1 : 0;
  });
  const bool is_cued = !inner_cues_.empty() && worker.cued.step(inner_cues_, island, worker.stepper, options);
  if (!is_cued) worker.stepper.step(island, options);
  const bool may_stand = is_crowded(island) && !worker.stepper.gave_up() && island.loads.empty();
  parallel_for(island.size(), 2 * kIslandChunk, [&](std::size_t n) {
    if (!is_finite(island.bodies[n].motion)) throw StepFailure{StepFailure::Kind::kNotFinite, island.ids[n]};
    if (n > 0) logs_[island.ids[n]].reset();
    if (is_cued) {
      const auto& [woke_at, needed_margin, knew_neighbours] = worker.cued.result(n);
      outcomes_[island.ids[n]] = {needed_margin,
                                  knew_neighbours,
                                  island.touched,
                                  true,
                                  island.implicit_retries[n],
                                  woke_at,
                                  worker.cued.met_scene_cue()};
      return;
    }
    outcomes_[island.ids[n]] = {worker.stepper.margins().needed_margin()[n], !worker.stepper.gave_up(), island.touched,
                                worker.stepper.has_stale_contacts(n), island.implicit_retries[n]};
    outcomes_[island.ids[n]].may_stand = may_stand;
  });
  // A body that was near nothing has missed nothing, unless a wider search gives it a neighbour.
  const bool knew_only_itself =
      !is_cued && !worker.stepper.timed_every_impact() && worker.stepper.margins().any_escaped();
  for (std::size_t p = 0; knew_only_itself && p < island.pairs.size(); ++p) {
    const IslandPair& pair = island.pairs[p];
    if (pair.node_a != kNone) outcomes_[pair.a].knew_neighbours = false;
    if (pair.node_b != kNone) outcomes_[pair.b].knew_neighbours = false;
  }
  parallel_for(island.joints.size(), 4 * kIslandChunk, [&](std::size_t j) {
    const IslandJoint& joint = island.joints[j];
    joint_outcomes_[joint.index] = joint.state;
    for (std::uint32_t k = 0; k < joint.count; ++k)
      joint_force_outcomes_[model_.joint_block_starts[joint.index] + k] = island.joint_forces[joint.first + k];
  });
  support_loads_.keep(island);
  logs_[island.ids[0]].ensure() = std::move(island.log);
}

// Steps the islands that hold any of `bodies`, and then those that support them.
void Stepper::step_islands(State& state, double until, std::span<const BodyId> bodies,
                           const IslandStepOptions& options) {
  std::vector<bool> wanted(islands_.count());
  for (const BodyId body : bodies) wanted[islands_.island_of(body)] = true;
  std::vector<bool> supporting(islands_.count());
  for (const Islands::Border& border : islands_.borders()) {
    const std::uint32_t support = islands_.island_of(border.support);
    if (wanted[support] || wanted[islands_.island_of(border.moving)]) supporting[support] = true;
    wanted[support] = false;
  }
  support_loads_.clear();
  step_wanted(state, until, wanted, options);
  if (islands_.borders().empty()) return;
  support_loads_.gather(islands_);
  step_wanted(state, until, supporting, options);
}

void Stepper::prefetch_after(const State& state, const std::vector<bool>& wanted, std::size_t index) const {
  if (index + 2 < wanted.size() && wanted[index + 2]) prefetch_island(model_, state, islands_, index + 2);
  if (index + 1 == wanted.size() || !wanted[index + 1]) return;
  prefetch_island_links(model_, state, islands_, index + 1);
  const std::span<const BodyId> bodies = islands_.bodies_of(index + 1);
  for (const BodyId id : bodies.first(std::min(bodies.size(), kIslandChunk))) prefetch(stepped_[id], outcomes_[id]);
}

void Stepper::step_wanted(State& state, double until, const std::vector<bool>& wanted,
                          const IslandStepOptions& options) {
  // Small islands share a task, of a size that is chosen to outweigh the cost of handing it to a thread.
  constexpr std::size_t kTaskWork = 64;
  std::vector<std::size_t> task_starts{0};
  std::size_t largest = 0, most_work = 0;
  for (std::size_t index = 0, work = 0; index < islands_.count(); ++index) {
    if (wanted[index]) work += islands_.bodies_of(index).size() + 2 * islands_.pairs_of(index).size();
    if (work > most_work) {
      largest = task_starts.size() - 1;
      most_work = work;
    }
    if (work >= kTaskWork || index + 1 == islands_.count()) {
      task_starts.push_back(index + 1);
      work = 0;
    }
  }
  const auto run_task = [&](std::size_t task, Worker& worker) {
    for (std::size_t index = task_starts[task]; index < task_starts[task + 1]; ++index) {
      if (!wanted[index]) continue;
      prefetch_after(state, wanted, index);
      step_island(state, until, index, options, worker);
    }
  };
  parallel_tasks(task_starts.size() - 1, [&](std::size_t task) {
    if (task == largest) return run_task(task, for_largest_);
    std::unique_ptr<Worker> worker;
    if (const std::lock_guard lock(idle_guard_); !idle_.empty()) {
      worker = std::move(idle_.back());
      idle_.pop_back();
    }
    if (!worker) worker = std::make_unique<Worker>();
    run_task(task, *worker);
    const std::lock_guard lock(idle_guard_);
    idle_.push_back(std::move(worker));
  });
}

// Returns the supports that gave way, and the bodies that left their speculative margins, which get wider ones.
std::vector<BodyId> Stepper::find_misjudged(State& state, double until) {
  std::vector<BodyId> escaped;
  for (const BodyId body : support_loads_.supports()) {
    // A cue that bears on a support bears on what moves on it too.
    if (outcomes_[body].woke_at == 0 && !outcomes_[body].cued &&
        !support_loads_.gave_way(model_, state, body, stepped_[body].motion.pose, until - state.time))
      continue;
    state.bodies[body].activity.disturbed_at = state.time;
    outcomes_[body].knew_neighbours = outcomes_[body].may_stand = false;
    if (outcomes_[body].needed_margin == 0) escaped.push_back(body);
  }
  for (const BodyId body : state.awake) {
    if (outcomes_[body].needed_margin == 0) continue;
    state.bodies[body].speculative_margin = std::exchange(outcomes_[body].needed_margin, 0);
    escaped.push_back(body);
  }
  clock_.charge(Stage::kSolve);
  return escaped;
}

}  // namespace kiln
