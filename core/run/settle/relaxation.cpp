#include "core/run/settle/relaxation.h"

#include "core/run/settle/free_place.h"
#include "core/run/settle/held_scene.h"
#include "core/run/settle/rocking_damper.h"
#include "core/run/settle/stall_watch.h"
#include "core/world/initial_state.h"

namespace kiln {
namespace {

// These times and shares are chosen, as a trade between settling soon and stopping what would have come to rest.
constexpr double kSecondsBetweenLooks = 0.25;
constexpr double kSway = 0.25;       // of a body's size
constexpr double kLongestSwing = 1;  // s

// A deformable that hangs free swings for very long too. It is stopped after this many seconds, and a share more of
// those that have gone by, so that what only needs time to come to rest is given it.
constexpr double kFirstFreeSwing = 3, kFreeSwingGrowth = 0.15;

bool has_awake_subsystems(const Run& run) {
  return std::ranges::any_of(run.subsystems().members(), &Subsystem::is_awake);
}

double spin_measure(const Run& run) {
  double sum = 0;
  for (const BodyId body : run.state().awake) sum += length_squared(run.state().bodies[body].motion.velocity.angular);
  return sum;
}

double energy_of_travel(const Run& run) {
  double sum = 0;
  for (const BodyId body : run.state().awake)
    sum += run.model().inertias[body].mass * length_squared(run.state().bodies[body].motion.velocity.linear) / 2;
  for (const Subsystem* subsystem : run.subsystems().members()) sum += subsystem->sample().kinetic_energy;
  return sum;
}

SampleTime now_of(Run& run) { return {run.monitor().frame_at(run.state().time), run.state().time, run.state().time}; }

// Stopping a swing at its fastest leaves it at the bottom, with no energy.
void run_to_peak(Run& run, double (*measure)(const Run&), double until) {
  double last = kInfinity;
  for (bool rose = false; run.state().time < until;) {
    const double sum = measure(run);
    if (rose && sum <= last) return;
    rose = sum > last;
    last = sum;
    run.step();
  }
}

}  // namespace

StoredState stored_subsystems(const Run& run) {
  StoredState state;
  for (const Subsystem* subsystem : run.subsystems().members()) subsystem->store(state);
  return state;
}

Settling::Settling(const Model& model, const RunOptions& options)
    : model_(model),
      options_(options),
      state_{{}, options.start.contacts, options.start.joints, options.start.deformables, options.start.liquids} {
  places_.resize(model.scene.bodies.size(), kNone);
  for (BodyId id = 0; id < places_.size(); ++id) {
    const BodyDescription& body = model.scene.bodies[id];
    if (body.type != BodyType::kDynamic) continue;
    places_[id] = state_.bodies.size();
    state_.bodies.push_back({id, body.pose, body.velocity, body.angular_velocity, body.asleep, body.appear_time == 0});
  }
  for (const StoredBody& stored : options.start.bodies) {
    if (body(stored.body).present) state_.bodies[places_[stored.body]] = stored;
  }
}

void Settling::wake(BodyId body) {
  if (places_[body] == kNone || pinned_.contains(body)) return;
  StoredBody& stored = state_.bodies[places_[body]];
  if (stored.present) stored = {.body = body, .pose = stored.pose};
}

void Settling::pin_in_place(BodyId body) {
  StoredBody& stored = state_.bodies[places_[body]];
  if (!stored.present) return;
  stored = {.body = body, .pose = stored.pose, .asleep = true};
  pinned_.insert(body);
  const auto is_fixed = [&](BodyId id) { return places_[id] == kNone || pinned_.contains(id); };
  std::erase_if(state_.contacts, [&](const StoredContact& c) { return is_fixed(c.a) && is_fixed(c.b); });
}

void Settling::rest(const Vec3& gravity, double seconds) {
  const double end = report_.simulated_seconds + seconds;
  for (bool done = false; !done;) done = run_once(gravity, end - report_.simulated_seconds);
}

void Settling::lift_out_or_pin(const Run& run, BodyId body) {
  const bool may_lift = model_.joints_of[body].empty() && lifted_.insert(body).second;
  const std::optional<Vec3> move = may_lift ? move_to_free_place(run.model(), run.state(), body) : std::nullopt;
  if (!move) return pin_in_place(body);
  wake(body);
  state_.bodies[places_[body]].pose.position += *move;
  const auto is_its_own = [&](const StoredContact& contact) { return contact.a == body || contact.b == body; };
  for (const StoredContact& contact : state_.contacts) {
    if (is_its_own(contact)) {
      wake(contact.a);
      wake(contact.b);
    }
  }
  std::erase_if(state_.contacts, is_its_own);
}

bool Settling::run_once(const Vec3& gravity, double seconds) {
  SceneDescription scene = model_.scene;
  const double before = report_.simulated_seconds;
  scene.gravity = gravity;
  scene.timing.start_frame += static_cast<std::int64_t>(before * scene.timing.fps.per_second());
  RunOptions options{.threads = options_.threads, .start = state_};
  if (options_.on_progress) {
    options.on_progress = [&](const Progress& now) {
      options_.on_progress({before + now.simulated_seconds, before + now.total_seconds, now.awake_bodies});
    };
  }
  pin(std::vector(pinned_.begin(), pinned_.end()), scene, options.start);
  for (StoredContact& contact : options.start.contacts) {
    if (pinned_.contains(contact.a)) contact.anchor = to_parent(model_.inertias[contact.a].frame, contact.anchor);
  }

  Run run(scene, options, seconds);
  run.frame_at(now_of(run));
  OverlapWatch overlaps;
  RockingDamper damper;
  StayWatch trembling(model_.accuracy.overlap_limit), swaying(kSway);
  bool only_trembles = false, only_sways = false, swings = false;
  std::vector<BodyId> stuck;
  const auto is_awake = [&] { return !run.state().awake.empty() || has_awake_subsystems(run); };
  for (double next_look = kSecondsBetweenLooks; is_awake() && run.state().time < seconds - model_.instant() &&
                                                stuck.empty() && !only_trembles && !only_sways && !swings;) {
    run.step();
    damper.damp(run.model(), run.state());
    if (run.state().time < next_look && is_awake()) continue;
    next_look += kSecondsBetweenLooks;
    stuck = overlaps.look(run.model(), run.state());
    only_trembles = trembling.look(run.model(), run.state());
    only_sways = swaying.look(run.model(), run.state());
    if (!has_awake_subsystems(run)) continue;
    only_trembles = only_sways = false;
    swings =
        run.state().time >= kFirstFreeSwing + kFreeSwingGrowth * before && run.state().time + kLongestSwing < seconds;
  }
  const double latest = std::min(seconds, run.state().time + kLongestSwing);
  if (swings) run_to_peak(run, energy_of_travel, latest);
  if (only_sways && !only_trembles) run_to_peak(run, spin_measure, latest);
  StoredState of_subsystems = stored_subsystems(run);  // before the frame, which looks a step ahead
  state_.deformables = std::move(of_subsystems.deformables);
  state_.liquids = std::move(of_subsystems.liquids);
  run.frame_at(now_of(run));
  take_result(run);
  // A body that hangs between two points swings for ever, so it is stopped and let go again.
  for (StoredBody& body : state_.bodies) {
    if (only_sways || swings) body.velocity = body.angular_velocity = {};
    if (only_trembles && body.present) body = {.body = body.body, .pose = body.pose, .asleep = true};
  }
  for (StoredDeformable& stored : state_.deformables) {
    if (swings) stored.velocities.clear();
  }
  for (const BodyId body : stuck) lift_out_or_pin(run, body);
  add_report(run.finish());
  if (only_trembles) report_.awake_at_end = 0;
  return stuck.empty() && !swings && (only_trembles || !only_sways);
}

void Settling::take_result(const Run& run) {
  const StoredState result = stored_state(run.model(), run.state(), run.snapshot().motions);
  std::vector<bool> moved(places_.size());
  for (StoredBody now : result.bodies) {
    StoredBody& stored = state_.bodies[places_[now.body]];
    if (!stored.present || (stored.asleep && run.state().changed_at[now.body] == 0)) continue;
    // The last frame looks a step ahead, in which a body may fall asleep.
    if (now.asleep) now.velocity = now.angular_velocity = {};
    stored = now;
    moved[now.body] = true;
    woken_.insert(now.body);
  }
  const auto is_renewed = [&](const StoredContact& contact) { return moved[contact.a] || moved[contact.b]; };
  std::erase_if(state_.contacts, is_renewed);
  for (StoredContact contact : result.contacts) {
    if (!is_renewed(contact) || contact.part_a == kNone) continue;
    if (pinned_.contains(contact.a)) contact.anchor = to_local(model_.inertias[contact.a].frame, contact.anchor);
    state_.contacts.push_back(contact);
  }
  std::ranges::stable_sort(state_.contacts, {}, [](const StoredContact& c) { return std::pair(c.a, c.b); });
  state_.joints = result.joints;
}

void Settling::add_report(Report next) {
  if (report_.frames == 0) {
    report_ = std::move(next);
    return;
  }
  for (const auto extreme : {&Report::deepest_overlap, &Report::worst_residual}) {
    if ((next.*extreme).value > (report_.*extreme).value) report_.*extreme = next.*extreme;
  }
  for (const auto count : {&Report::frames, &Report::steps, &Report::steps_over_tolerance, &Report::solves,
                           &Report::sweeps, &Report::newton_solves, &Report::newton_iterations}) {
    report_.*count += next.*count;
  }
  report_.simulated_seconds += next.simulated_seconds;
  report_.last_energy = next.last_energy;
  report_.awake_at_end = next.awake_at_end;
  std::ranges::copy(next.over_tolerance, std::back_inserter(report_.over_tolerance));
  // What a later run starts in was reported by the first.
  std::ranges::copy_if(next.warnings, std::back_inserter(report_.warnings),
                       [](const Warning& warning) { return warning.kind != "start_overlap"; });
  for (const auto& [kind, count] : next.warnings_left_out) {
    if (kind != "start_overlap") report_.warnings_left_out[kind] += count;
  }
  for (const StageTime& time : next.stage_times) {
    const auto same = std::ranges::find(report_.stage_times, time.stage, &StageTime::stage);
    if (same != report_.stage_times.end()) same->seconds += time.seconds;
  }
}

}  // namespace kiln
