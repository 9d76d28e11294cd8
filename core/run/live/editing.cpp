#include "core/run/live/editing.h"

#include <utility>

#include "core/rigid/joints/joint_parts.h"
#include "core/world/cues.h"
#include "core/world/waking.h"

namespace kiln {
namespace {

double time_at_step(const Model& model, std::int64_t step) {
  return static_cast<double>(step) / model.accuracy.step_rate;
}

// Ends the body's keys at this step. Of its past it keeps what the engine looks back to: time 0, from which forces and
// pins are carried, and the last two steps.
void end_keys(BodyDescription& body, std::int64_t step, const Model& model) {
  std::vector<Key> keys;
  const auto keep = [&](std::int64_t at, Side side) {
    const double time = time_at_step(model, at);
    const Pose pose = keyed_motion(body, {}, time, side).pose;
    if (keys.empty() || keys.back().time < time || keys.back().pose.position != pose.position ||
        std::abs(dot(keys.back().pose.rotation, pose.rotation)) < 1 - 1e-15)
      keys.push_back({time, pose});
  };
  keep(0, Side::kBefore);
  for (const std::int64_t earlier : {step - 2, step - 1}) {
    if (earlier > 0) keep(earlier, Side::kAfter);
  }
  keep(step, Side::kBefore);
  keep(step, Side::kAfter);
  body.keys = std::move(keys);
  body.interpolation = KeyInterpolation::kLinear;
}

// A speed changes at once. A target is reached evenly, as a motor with no limit would otherwise have to jump.
void rekey_motor(MotorDescription& motor, double value, double now, double then) {
  const double present = motor_value(motor, now).value;
  motor.keys = {{motor.has_target ? then : now, value}};
  if (motor.has_target) motor.keys.insert(motor.keys.begin(), {now, present});
  motor.eased = false;
}

// The contacts that would make up the lag of these bodies in the next step may be gone; see rigid/state.h.
void make_up_lag(const Model& model, State& state, BodyId edited) {
  std::vector<BodyId> near{edited};
  state.broad_phase.for_neighbours(edited, [&](BodyId other) {
    const PairId pair = state.bodies[other].role == Role::kAwake ? state.broad_phase.find(other, edited) : kNone;
    if (pair != kNone && state.pairs[pair].near) near.push_back(other);
  });
  for (const BodyId id : with_awake_neighbours(model, state, std::move(near))) {
    BodyState& body = state.bodies[id];
    if (body.role == Role::kAwake)
      body.motion.velocity = body.motion.velocity + body.support * std::exchange(body.lag, 0);
  }
}

// What its pairs remember is of another place.
void forget_pairs(const Model& model, State& state, BodyId body) {
  const auto forget = [&](PairId pair) {
    if (pair == kNone) return;
    state.pairs[pair] = {.jointed = state.pairs[pair].jointed};
    state.apart_until[pair] = 0;
  };
  for (const BroadPhase::Link& link : state.broad_phase.links_of(body)) forget(link.pair);
  if (model.scene.bodies[body].type != BodyType::kStatic) return;
  state.broad_phase.for_neighbours(body, [&](BodyId other) { forget(state.broad_phase.find(other, body)); });
}

void remove_body(const Model& model, State& state, BodyId body, StepLog& log) {
  if (state.bodies[body].role == Role::kAbsent) return;
  make_up_lag(model, state, body);
  take_cues(model, state, std::array{Cue{state.time, EventKind::kVanish, body}}, log);
  forget_pairs(model, state, body);
}

// To the engine it vanishes, and appears anew.
void place_anew(const Model& model, State& state, const Edit& edit, StepLog& log) {
  const BodyId id = edit.subject;
  remove_body(model, state, id, log);
  std::erase_if(log.events, [&](const Event& event) { return event.kind == EventKind::kVanish && event.a == id; });
  forget_pairs(model, state, id);

  const BodyDescription& description = model.scene.bodies[id];
  const bool is_free = description.type == BodyType::kDynamic || description.release_time <= state.time;
  const Motion motion{principal_pose(model.inertias[id], edit.pose), is_free ? edit.amount : Twist{}};
  const Role role = is_free ? Role::kAwake : first_role(model, id);
  state.bodies[id] = {.motion = motion, .expected = motion.velocity, .role = role};
  state.placements[id] = place_body(model, id, motion.pose, motion.velocity);
  move_bounds(model, state, std::array{BroadPhase::Move{id, bounds_of(state.placements[id])}});
  if (is_free) {
    state.awake.push_back(id);
  } else {
    wake_neighbours(model, state, id, model.step, log);
    state.broad_phase.for_neighbours(id, [&](BodyId other) {
      const PairId pair = state.broad_phase.find(other, id);
      if (pair != kNone && model.inertias[other].mass > 0) state.bodies[other].just_placed = true;
    });
  }
  tidy_awake(state);
  log.events.push_back({EventKind::kAppear, state.time, id});
}

}  // namespace

void rekey(std::span<const Edit> edits, std::int64_t step, const Model& model, SceneDescription& scene) {
  const double now = time_at_step(model, step);
  for (const Edit& edit : edits) {
    const double then = time_at_step(model, step + edit.steps);
    if (edit.kind == EditKind::kMotor) {
      rekey_motor(scene.joints[edit.subject].freedoms[edit.freedom].motor.value(), edit.amount.linear.x, now, then);
    } else if (edit.kind == EditKind::kMove || edit.kind == EditKind::kPlace) {
      BodyDescription& body = scene.bodies[edit.subject];
      if (body.type != BodyType::kKinematic) continue;
      end_keys(body, step, model);
      body.keys.push_back({edit.kind == EditKind::kMove ? then : now, edit.pose});
    }
  }
}

void place_and_remove(std::span<const Edit> edits, const Model& model, State& state, StepLog& log) {
  const auto changes_state = [](const Edit& edit) {
    return edit.kind == EditKind::kPlace || edit.kind == EditKind::kRemove || edit.kind == EditKind::kKick;
  };
  if (std::ranges::none_of(edits, changes_state)) return;
  take_cues(model, state, log);  // the scene's own come first, as they do in what the program has seen
  for (const Edit& edit : edits) {
    if (edit.kind == EditKind::kPlace) place_anew(model, state, edit, log);
    if (edit.kind == EditKind::kRemove) remove_body(model, state, edit.subject, log);
    if (edit.kind == EditKind::kKick) {
      BodyState& body = state.bodies[edit.subject];
      if (body.role == Role::kAwake) body.expected = body.motion.velocity = body.motion.velocity + edit.amount;
    }
    if (edit.kind == EditKind::kCrack) {
      log.events.push_back({EventKind::kBreak, state.time, edit.subject, edit.freedom, edit.point.value_or(Vec3{}),
                            edit.amount.linear, edit.amount.angular.x});
    }
  }
  for (const Event& event : log.events) note_change(state, event.a, std::nextafter(state.time, kInfinity));
}

void apply_loads(std::span<const Edit> edits, bool is_first, const State& state, Model& model) {
  std::map<BodyId, AppliedLoad> loads;
  for (const Edit& edit : edits) {
    if (edit.kind != EditKind::kForce && (edit.kind != EditKind::kImpulse || !is_first)) continue;
    Twist amount = edit.amount;
    if (edit.point)
      amount.angular += cross(*edit.point - state.bodies[edit.subject].motion.pose.position, amount.linear);
    Twist& sum = edit.kind == EditKind::kForce ? loads[edit.subject].force : loads[edit.subject].impulse;
    sum = sum + amount;
  }
  model.free_motion.set_applied_loads(state.time, std::move(loads));
}

}  // namespace kiln
