#include "core/world/monitor.h"

#include <charconv>
#include <numeric>
#include <utility>

namespace kiln {
namespace {

constexpr int kMostWarningsOfAKind = 20;  // chosen to fit on a screen

void raise(Extreme& extreme, const PairPeak& peak, double frame) {
  if (peak.value > extreme.value) extreme = {peak.value, frame, peak.a, peak.b};
}

}  // namespace

Monitor::Monitor(const Model& model) : model_(model) {
  report_.step_rate = model.accuracy.step_rate;
  report_.tolerance = model.accuracy.tolerance;
}

double Monitor::frame_at(double time) const {
  const Timing& timing = model_.scene.timing;
  return static_cast<double>(timing.start_frame) +
         std::ceil((time - timing.pre_roll) / timing.time_scale * timing.fps.per_second() - 1e-6);
}

std::string Monitor::name_of(BodyId body) const { return '"' + model_.scene.bodies[body].name + '"'; }

std::string Monitor::names_of(BodyId a, BodyId b) const {
  if (model_.scene.bodies[b].name < model_.scene.bodies[a].name) std::swap(a, b);
  return name_of(a) + " and " + name_of(b);
}

std::string Monitor::length_of(double length) const {
  char digits[32];
  char* end = std::to_chars(digits, digits + sizeof digits, length, std::chars_format::general, 3).ptr;
  return std::string(digits, end) + ' ' + symbol_of(model_.scene.unit);
}

// Each pair is named once for each kind of trouble.
void Monitor::warn(const std::string& kind, double time, BodyId a, BodyId b, const std::string& message,
                   const std::string& object) {
  int& given = warnings_of_kind_[kind];
  if (!warned_.emplace(kind, a, b, object).second) return;
  if (given > kMostWarningsOfAKind) {
    ++report_.warnings_left_out[kind];
    return;
  }
  const bool last = ++given > kMostWarningsOfAKind;
  report_.warnings.push_back(
      {kind, last ? message + " (further warnings of this kind are left out)" : message, frame_at(time), a, b, object});
}

void Monitor::warn_of_object(const std::string& kind, double time, const std::string& object, BodyId body,
                             const std::string& message) {
  warn(kind, time, body, kNone, message, object);
}

void Monitor::add_overlaps(double time, const StepLog& log) {
  for (const auto& [depth, a, b] : log.began_inside) {
    report_.start_overlaps.push_back({a, b, depth});
    warn("start_overlap", time, a, b,
         names_of(a, b) + " start " + length_of(depth) + " inside each other, and are parted gently");
  }
  for (const auto& [depth, a, b] : log.crushed) {
    const bool a_presses = std::ranges::binary_search(model_.kinematic_bodies, a);
    warn("crushed", time, a, b,
         name_of(a_presses ? a : b) + " crushes " + name_of(a_presses ? b : a) +
             ", which cannot get out of its way; change the keys, or release the body");
  }
  for (const auto& [index, is_motor, obstacle] : log.stalled) {
    const JointDescription& joint = model_.scene.joints[index];
    const std::string ends = name_of(joint.a) + " and " + (joint.b == kNone ? "the world" : name_of(joint.b));
    warn("stalled", time, joint.a, joint.b,
         (is_motor ? "the motor of joint \"" : "the pull of the keys on joint \"") + joint.name + "\", between " +
             ends + ", is blocked by " + (obstacle == kNone ? "a joint or its limit" : name_of(obstacle)) +
             (is_motor ? ", and stalls; give it a max_force or max_torque" : ", and the joint gives; change the keys"),
         joint.name);
  }
  if (const auto& [excess, a, b] = log.excess; excess > 1) {
    warn("overlap", time, a, b,
         names_of(a, b) + " overlap by " + length_of(excess * model_.scale_of(a, b).overlap_limit) +
             ", more than this quality allows");
  }
}

void Monitor::add_step(double time, StepLog log) {
  ++report_.steps;
  report_.simulated_seconds = static_cast<double>(report_.steps) / model_.accuracy.step_rate;
  report_.solves += log.solves;
  report_.sweeps += log.iterations;
  report_.newton_solves += log.newton_solves;
  report_.newton_iterations += log.newton_iterations;

  const double frame = frame_at(time + model_.step);
  raise(report_.worst_residual, log.residual, frame);
  residual_since_frame_ = std::max(residual_since_frame_, log.residual.value);
  if (log.residual.value > report_.tolerance) {
    ++report_.steps_over_tolerance;
    if (report_.over_tolerance.empty() || report_.over_tolerance.back().worst.frame != frame)
      report_.over_tolerance.emplace_back();
    ++report_.over_tolerance.back().steps;
    raise(report_.over_tolerance.back().worst, log.residual, frame);
  }
  raise(report_.deepest_overlap, log.overlap, frame_at(time));
  add_overlaps(time, log);
  if (log.inaccurate != kNone) {
    warn("integration", time, log.inaccurate, kNone,
         "the integrator could not follow " + name_of(log.inaccurate) +
             " to its tolerance; soften its springs, or use the integrator backward_euler");
  }
  if (log.too_fast != kNone) {
    warn("too_fast", time, log.too_fast, kNone,
         "too much happens in one step near " + name_of(log.too_fast) + " to follow it all; raise solver.step_rate");
  }
  events_.insert(events_.end(), log.events.begin(), log.events.end());
}

void Monitor::skip_events_before(double time) {
  std::erase_if(events_, [&](const Event& event) { return event.time < time; });
}

std::vector<Event> Monitor::take_events() {
  report_.over_tolerance.clear();
  report_.start_overlaps.clear();
  std::ranges::stable_sort(events_, {}, &Event::time);
  return std::exchange(events_, {});
}

void Monitor::add_energy(const Snapshot& snapshot, std::span<const BodyId> changed, const FrameMetrics& of_subsystems,
                         Frame& frame) {
  const double joules = square(metres_in(model_.scene.unit));
  FrameMetrics& metrics = frame.metrics;
  const bool first = report_.frames == 1;
  energies_.resize(snapshot.roles.size());
  counted_.resize(snapshot.roles.size());
  PairPeak gain;
  double brought = 0;  // by bodies that become dynamic or cease to be, which is no rise
  for (const BodyId id : changed) {
    const BodyInertia& inertia = model_.inertias[id];
    const auto& [pose, velocity] = snapshot.motions[id];
    const bool dynamic = snapshot.roles[id] == Role::kAwake || snapshot.roles[id] == Role::kAsleep;
    const double weight = dynamic ? joules : 0;
    const Vec3 spin = unrotate(pose.rotation, velocity.angular);
    const double kinetic =
        weight * (inertia.mass * length_squared(velocity.linear) + dot(spin, times(inertia.moments, spin))) / 2;
    const double potential = -weight * inertia.mass * dot(model_.scene.gravity, pose.position);
    metrics.kinetic_energy += kinetic;
    const double change = kinetic + potential - std::exchange(energies_[id], kinetic + potential);
    if (std::exchange(counted_[id], dynamic ? 1 : 0) == (dynamic ? 1 : 0)) {
      gain.raise({change, id});
    } else if (!first) {
      brought += change;
    }
    if (!std::isfinite(energies_[id])) throw StepFailure{StepFailure::Kind::kNotFinite, id};
  }
  metrics.potential_energy = std::accumulate(energies_.begin(), energies_.end(), 0.0) - metrics.kinetic_energy;
  if (!model_.scene.springs.empty()) {
    std::vector<Pose> poses(energies_.size());
    for (BodyId id = 0; id < poses.size(); ++id) poses[id] = snapshot.motions[id].pose;
    const auto is_absent = [&](BodyId id) { return snapshot.roles[id] == Role::kAbsent; };
    metrics.potential_energy += joules * model_.free_motion.spring_energy(poses, is_absent);
  }
  metrics.kinetic_energy += of_subsystems.kinetic_energy;
  metrics.potential_energy += of_subsystems.potential_energy;
  const double total = metrics.kinetic_energy + metrics.potential_energy;
  if (first) report_.first_energy = report_.last_energy = total;
  if (gain.a != kNone || model_.scene.deformables || model_.scene.liquids)
    raise(report_.largest_energy_rise, {total - report_.last_energy - brought, gain.a}, frame.when.frame);
  report_.last_energy = total;
}

void Monitor::add_frame(const Snapshot& snapshot, std::span<const BodyId> changed, const StepLog& log,
                        const FrameMetrics& of_subsystems, Frame& frame) {
  ++report_.frames;
  frame.metrics = {
      .deepest_overlap = std::max({log.overlap.value, log.shown_overlap, of_subsystems.deepest_overlap}),
      .worst_residual = std::exchange(residual_since_frame_, 0),
      .awake_bodies = of_subsystems.awake_bodies + static_cast<std::uint32_t>(std::count(
                                                       snapshot.roles.begin(), snapshot.roles.end(), Role::kAwake))};
  add_energy(snapshot, changed, of_subsystems, frame);
  raise(report_.deepest_overlap, log.overlap, frame.when.frame);
  raise(report_.deepest_overlap, {of_subsystems.deepest_overlap}, frame.when.frame);
  frame.events = std::exchange(events_, {});
  std::ranges::stable_sort(frame.events, {}, &Event::time);
  frame.warnings.assign(report_.warnings.begin() + warnings_given_, report_.warnings.end());
  warnings_given_ = report_.warnings.size();
}

Report Monitor::finish(std::uint32_t awake_bodies, const StageClock& clock) {
  report_.awake_at_end = awake_bodies;
  report_.stage_times = clock.times();
  return std::move(report_);
}

}  // namespace kiln
