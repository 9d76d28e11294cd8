#include "core/run/run.h"

#include <utility>

#include "core/base/error.h"
#include "core/run/force_probe.h"
#include "core/world/initial_state.h"
#include "core/world/waking.h"

namespace kiln {

Run::Run(const SceneDescription& scene, const RunOptions& options, double total_seconds, std::vector<Collider> built)
    : options_(options),
      total_seconds_(total_seconds),
      model_(scene, std::move(built)),
      subsystems_(model_, options.start),
      state_(initial_state(model_, options.start)),
      stepper_(model_, clock_),
      monitor_(model_) {
  first_pivots_.reserve(scene.bodies.size());
  for (const BodyDescription& body : scene.bodies) first_pivots_.push_back(body.pose);
  for (const StoredBody& body : options.start.bodies) first_pivots_[body.body] = body.pose;
  clock_.charge(Stage::kSetUp);
}

void Run::fail(const StepFailure& failure, double time) const {
  const std::string subject = "the motion of body \"" + model_.scene.bodies[failure.body].name + '"';
  const std::string in_frame = " in frame " + std::to_string(static_cast<std::int64_t>(monitor_.frame_at(time)));
  if (failure.kind == StepFailure::Kind::kTooStiff) {
    const bool is_sprung = !model_.free_motion.sprung_to(failure.body).empty();
    throw RunError(subject + " is too stiff for backward Euler to follow" + in_frame +
                   "; look for an extreme size, mass, force or stiffness" +
                   (is_sprung ? ", also in the bodies that springs join it to" : "") + ", or raise solver.step_rate");
  }
  const bool is_implicit = model_.scene.solver.integrator == Integrator::kBackwardEuler;
  throw RunError(subject + " stopped being finite" + in_frame + "; look for an extreme force, speed or stiffness" +
                 (is_implicit ? "" : ", or use the integrator backward_euler"));
}

void Run::log_steps_before(std::int64_t step) {
  while (!unlogged_.empty() && steps_ - std::ssize(unlogged_) < step) {
    monitor_.add_step(time_of(steps_ - std::ssize(unlogged_)), std::move(unlogged_.front()));
    unlogged_.erase(unlogged_.begin());
  }
}

double Run::steps_between_frames() const {
  const Timing& timing = model_.scene.timing;
  const double spacing = timing.time_scale / (timing.fps.per_second() * static_cast<double>(timing.samples_per_frame));
  return spacing / (model_.step * (1 + 1e-6));  // erring low, for rounding
}

void Run::take_step(Snapshot* snapshot, bool keeps_start) {
  KeptStep& kept = kept_[steps_ % 2] = {};
  if (keeps_start) kept.start = state_;
  StepLog edited;
  if (edit) edit(steps_, state_, edited);
  // A blend toward this step's start would smear a body that has jumped.
  KeptStep& last = kept_[(steps_ + 1) % 2];
  for (const Event& event : edited.events) {
    if (last.start && event.kind == EventKind::kAppear)
      last.cued.insert(std::ranges::upper_bound(last.cued, event.a), event.a);
  }
  subsystems_.before_step(state_, steps_, snapshot != nullptr);
  triggers_.before_step(state_);
  try {
    script_.measure_targets(model_, stepper_, state_, time_of(++steps_));
    unlogged_.push_back(stepper_.step(state_, time_of(steps_), snapshot));
  } catch (const StepFailure& failure) {
    fail(failure, time_of(steps_));
  }
  std::vector<Event>& events = unlogged_.back().events;
  events.insert(events.begin(), edited.events.begin(), edited.events.end());
  script_.add_events(steps_ == 1 ? -kInfinity : time_of(steps_ - 1), time_of(steps_), events);
  subsystems_.after_step(state_, steps_ - 1, unlogged_.back(), monitor_);
  triggers_.after_step(state_, events);
  if (keeps_start) {
    kept.pushed = with_awake_neighbours(model_, state_, subsystems_.pushed_bodies());
    std::ranges::set_difference(stepper_.cued_bodies(), kept.pushed, std::back_inserter(kept.cued));
  }
  clock_.charge(Stage::kSubsystems);
  if (options_.on_progress) {
    options_.on_progress(
        {std::min(state_.time, total_seconds_), total_seconds_, static_cast<std::uint32_t>(state_.awake.size())});
  }
}

Report Run::finish() {
  Report report = monitor_.finish(frame_.metrics.awake_bodies, clock_);
  report.steering = script_.steering;
  return report;
}

void Run::step() {
  take_step(nullptr);
  log_steps_before(steps_);
}

// A step begins by clearing overlap, so the pose that one ends with is known only once the next has been taken.
std::vector<BodySample> Run::look_ahead() {
  subsystems_.before_step(state_, steps_, false);
  State ahead = state_;
  Snapshot snapshot;
  try {
    stepper_.step(ahead, time_of(steps_ + 1), &snapshot);
  } catch (const StepFailure& failure) {
    fail(failure, time_of(steps_ + 1));
  }
  std::vector<BodySample> samples(state_.bodies.size());
  for (BodyId id = 0; id < samples.size(); ++id) samples[id] = sample_of(id, snapshot);
  return samples;
}

State Run::edited_copy(const State& state, std::int64_t step) {
  State copy = state;
  StepLog unused;
  if (edit) edit(step, copy, unused);
  return copy;
}

void Run::simulate_frame(const SampleTime& when, std::int64_t step, bool on_step) {
  if (on_step && steps_ == step) {
    take_step(&snapshot_, steps_between_frames() < 1);
    fill_frame(when, state_, unlogged_.back());
  } else {
    const std::optional<State>& start = kept_[step % 2].start;
    State branch = edited_copy(steps_ > step && start ? *start : state_, step);
    if (!on_step) stepper_.step(branch, when.simulation_time);
    fill_frame(when, branch, stepper_.observe(branch, snapshot_));
  }
}

// As in look_ahead, the end of a step is known from the start of the next.
void Run::blend_frame(const SampleTime& when, std::int64_t step, bool on_step) {
  const bool is_draft = model_.accuracy.blends_frames;
  ends_.resize(2);
  while (steps_ <= (on_step ? step : step + 1)) {
    const bool may_hold_a_frame = (steps_ == step && !on_step) || steps_between_frames() < (on_step ? 1 : 2);
    const bool has_cues = edit || !cues_within(model_, state_, time_of(steps_ + 1)).empty();
    take_step(&ends_[steps_ % 2], may_hold_a_frame && (!is_draft || has_cues));
  }
  const double share = on_step ? 0 : (when.simulation_time - time_of(step)) / model_.step;
  const FrameMetrics of_subsystems = subsystems_.add_to_frame(step, share, frame_);
  const KeptStep& kept = kept_[step % 2];
  if (on_step) {
    snapshot_.copy_bodies(ends_[step % 2]);
  } else if (kept.start && (!is_draft || !kept.cued.empty())) {
    return mix_frame(when, step, of_subsystems);
  } else {
    blend(model_, ends_[step % 2], ends_[(step + 1) % 2], time_of(step), when.simulation_time, snapshot_);
  }
  fill_frame(when, state_, unlogged_.front(), of_subsystems);
}

// Only a blend knows what the subsystems did to a body in the step, and only a simulation knows when a cue fell. The
// other bodies are shown as their quality has it, just as if there were neither.
void Run::mix_frame(const SampleTime& when, std::int64_t step, const FrameMetrics& of_subsystems) {
  const bool is_draft = model_.accuracy.blends_frames;
  const KeptStep& kept = kept_[step % 2];
  State branch = edited_copy(kept.start ? *kept.start : state_, step);
  subsystems_.withhold_forces();
  stepper_.step(branch, when.simulation_time);
  const StepLog log = stepper_.observe(branch, is_draft ? other_snapshot_ : snapshot_);
  if (is_draft || !kept.pushed.empty()) {
    blend(model_, ends_[step % 2], ends_[(step + 1) % 2], time_of(step), when.simulation_time,
          is_draft ? snapshot_ : other_snapshot_);
  }
  snapshot_.copy_bodies(other_snapshot_, is_draft ? kept.cued : kept.pushed);
  if (is_draft) return fill_frame(when, state_, unlogged_.front(), of_subsystems);
  for (const BodyId body : kept.pushed) {
    for (const std::uint32_t joint : model_.joints_of[body]) branch.joints[joint] = state_.joints[joint];
  }
  fill_frame(when, branch, log, of_subsystems);
}

const Frame& Run::frame_at(const SampleTime& when, const std::function<void()>& between_steps) {
  const double position = when.simulation_time * model_.accuracy.step_rate;
  const bool on_step = std::abs(position - std::round(position)) < 1e-7;
  const auto last_before = static_cast<std::int64_t>(on_step ? std::round(position) : std::floor(position));
  while (steps_ < last_before) {
    step();
    if (between_steps) {
      between_steps();
      wrote_output();
    }
  }
  log_steps_before(last_before);
  try {
    steps_past_frames() ? blend_frame(when, last_before, on_step) : simulate_frame(when, last_before, on_step);
  } catch (const StepFailure& failure) {
    fail(failure, when.simulation_time);
  }
  return frame_;
}

BodySample Run::sample_of(BodyId id, const Snapshot& snapshot) const {
  const auto& [pose, velocity] = snapshot.motions[id];
  const Role role = snapshot.roles[id];
  const BodyInertia& inertia = model_.inertias[id];
  // A body that has not moved shows the very numbers that it was given.
  const Pose pivot = pose == principal_pose(inertia, first_pivots_[id]) ? first_pivots_[id] : pivot_pose(inertia, pose);
  const Twist shown = role == Role::kAbsent ? Twist{} : velocity;
  return {pivot, shown.linear, shown.angular, role == Role::kAsleep, role != Role::kAbsent};
}

void Run::fill_frame(const SampleTime& when, const State& state, const StepLog& log,
                     const FrameMetrics& of_subsystems) {
  const bool first = frames_ == 0;
  if (first) monitor_.skip_events_before(when.simulation_time - model_.instant());
  frame_.when = when;
  frame_.bodies.resize(state_.bodies.size());
  changed_ = shown_versions_.take(snapshot_.versions);
  parallel_for(changed_.size(), 1024, [&](std::size_t i) {
    const BodyId id = changed_[i];
    BodySample sample = sample_of(id, snapshot_);
    Quat& rotation = sample.pose.rotation;
    if (!first && dot(rotation, frame_.bodies[id].pose.rotation) < 0) rotation = -rotation;
    frame_.bodies[id] = sample;
  });
  const double metres = metres_in(model_.scene.unit);
  frame_.joints.clear();
  for (const JointState& joint : std::span(state.joints).first(model_.plain_joints)) {
    frame_.joints.push_back({joint.force * metres, joint.torque * square(metres), joint.broken});
  }
  if (options_.records_forces) frame_.forces = probe_forces(model_, state, snapshot_, frame_.bodies);
  monitor_.add_frame(snapshot_, changed_, log, of_subsystems, frame_);
  ++frames_;
}

}  // namespace kiln
