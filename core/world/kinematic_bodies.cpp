#include "core/world/kinematic_bodies.h"

#include <algorithm>

#include "core/world/waking.h"

namespace kiln {
namespace {

// How far keys can take a body off the line of the velocity that it has at `from`.
double keyed_margin(const Model& model, BodyId id, const Twist& velocity, double from, double until) {
  const BodyDescription& body = model.scene.bodies[id];
  double fastest = 0;
  for (double time = from; time < until;) {
    time = std::min(until, next_key_time(body, time));
    const Twist later = keyed_motion(body, model.inertias[id], time, Side::kBefore).velocity;
    fastest = std::max(fastest, surface_speed(model, id, later - velocity));
  }
  return fastest * (until - from);
}

// Two keys at one time are a jump. Where the body lands is seen only when it is next placed.
bool jumps_during(const BodyDescription& body, double from, double to) {
  auto key = std::ranges::lower_bound(body.keys, from, {}, &Key::time);
  for (; body.keys.end() - key > 1 && key->time <= to; ++key) {
    if (key[1].time == key->time) return true;
  }
  return false;
}

// Wakes the clusters in which a hold ends or a bond lets go, or returns them if that is only later. One piece stands
// for all.
std::vector<Cue> wake_cued_glue(const Model& model, State& state, double now, double until, StepLog& log) {
  std::vector<Cue> later;
  auto cue = std::ranges::lower_bound(model.bond_cues, std::pair(now - model.instant(), std::uint32_t{0}));
  for (; cue != model.bond_cues.end() && cue->first < until - model.instant(); ++cue) {
    const auto [time, joint] = *cue;
    if (state.joints[joint].broken) continue;
    for (const BodyId end : {model.joint_ends[joint].a, model.joint_ends[joint].b}) {
      const BodyState& body = state.bodies[end];
      if (body.role != Role::kAsleep || !body.cluster) continue;
      const BodyId first = pieces_with(body)[0].id;
      if (time > now + model.instant()) {
        later.push_back({time, EventKind::kWake, first});
      } else {
        wake(state, first, log);
      }
    }
  }
  return later;
}

// Wakes the sleepers that a motor, a changing force or a cue of glue acts on, or returns them if it does so only later.
std::vector<Cue> wake_driven_bodies(const Model& model, State& state, double now, double until, StepLog& log) {
  const double from = now - model.instant(), to = until - model.instant();
  for (const std::uint32_t j : model.motor_joints) {
    const JointDescription& joint = model.scene.joints[j];
    if (state.joints[j].broken || !model.joint_rows.drives(j, now, to)) continue;
    wake(state, joint.a, log);
    if (joint.b != kNone) wake(state, joint.b, log);
  }
  std::vector<Cue> later = wake_cued_glue(model, state, now, until, log);
  if (!model.free_motion.anything_changes(from, to)) return later;
  for (BodyId id = 0; id < state.bodies.size(); ++id) {
    const Pose& pose = state.bodies[id].motion.pose;
    if (state.bodies[id].role != Role::kAsleep || !model.free_motion.disturbs(id, pose, from, to)) continue;
    const double time = model.free_motion.next_change(id, from, {pose.position, pose.position});
    if (time > now + model.instant() && time < to && !model.free_motion.disturbs(id, pose, from, time)) {
      later.push_back({time, EventKind::kWake, id});
    } else {
      wake(state, id, log);
    }
  }
  return later;
}

}  // namespace

void deform_body(const Model& model, BodyId body, double time, double dt, DeformedColliders& deformed) {
  const auto [entry, is_new] = deformed.try_emplace(body);
  DeformedCollider& form = entry->second;
  if (is_new) form.collider = *model.bodies[body].collider;
  form.time = time;
  form.dt = dt;
  deform(form.collider, model.scene.shapes[model.scene.bodies[body].shape], model.inertias[body].frame, time, dt);
}

std::vector<Cue> move_kinematic_bodies(const Model& model, State& state, double until, DeformedColliders& deformed,
                                       StepLog& log) {
  const double now = state.time, dt = until - now;
  std::vector<BodyId> placed, moving;
  for (const BodyId id : model.kinematic_bodies) {
    BodyState& body = state.bodies[id];
    if (body.role != Role::kKeyed && body.role != Role::kStatic) continue;
    const BodyDescription& description = model.scene.bodies[id];
    const Shape& shape = model.scene.shapes[description.shape];
    if (body.role == Role::kKeyed) {
      body.motion = keyed_motion(description, model.inertias[id], now, Side::kAfter);
      body.speculative_margin = keyed_margin(model, id, body.motion.velocity, now, until);
    }
    state.placements[id] = place_body(model, id, body.motion.pose, body.motion.velocity);
    if (deforms_during(shape, -kInfinity, kInfinity)) {
      if (!deformed.contains(id) || deforms_during(shape, now - 3 * model.step, until + 3 * model.step))
        deform_body(model, id, now, dt, deformed);
      state.placements[id].collider = &deformed.at(id).collider;
      placed.push_back(id);
    } else if (body.role == Role::kKeyed) {
      placed.push_back(id);
    }
    const double from = now + model.instant(), to = until - model.instant();
    if (description.surface_velocity != Vec3{} || moves_during(description, from, to) ||
        jumps_during(description, now - model.step, to) || deforms_during(shape, from, to))
      moving.push_back(id);
  }
  update_bounds(model, state, placed, dt);

  const std::size_t awake = state.awake.size();
  for (const BodyId id : moving) wake_neighbours(model, state, id, dt, log);
  std::vector<Cue> later = wake_driven_bodies(model, state, now, until, log);
  if (state.awake.size() > awake) tidy_awake(state);
  return later;
}

}  // namespace kiln
