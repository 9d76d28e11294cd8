#include "core/world/world.h"

#include "core/base/cpu_clones.h"
#include "core/base/parallel.h"
#include "core/rigid/lists_by_body.h"

namespace kiln {
namespace {

// Fat bounds last for this many steps of travel, and for a little turning. These are chosen, as a trade between
// updating the tree and keeping more pairs.
constexpr double kFatSteps = 6, kFatShare = 0.04, kFatTurns = 3, kMostFatShare = 0.25;
// Bounds are drawn in again once they have this many times the area of new ones.
constexpr double kLoosestArea = 3;

JointTraits traits_of(const JointDescription& joint, const Pivot* pivot) {
  const auto has_motor = [](const Freedom& freedom) { return freedom.motor || freedom.spring_drives(); };
  return {.pivot = pivot,
          .is_fixed = joint.type == JointType::kFixed,
          .is_gear = joint.type == JointType::kGear,
          .has_freedoms = !joint.freedoms.empty(),
          .has_motor = std::ranges::any_of(joint.freedoms, has_motor),
          .can_break = joint.break_force < kInfinity || joint.break_torque < kInfinity,
          .collides = joint.collide,
          .holds_to_world = joint.b == kNone};
}

void index_joints(Model& model) {
  const std::vector<JointDescription>& joints = model.scene.joints;
  std::vector<BodyEntry> ends;
  const auto start_of = [&](BodyId body) { return body == kNone ? Motion{} : initial_body(model, body).motion; };
  model.joint_block_starts.push_back(0);
  for (std::uint32_t j = 0; j < joints.size(); ++j) {
    for (const BodyId end : {joints[j].a, joints[j].b}) {
      if (end != kNone) ends.emplace_back(end, j);
    }
    model.joint_ends.push_back({joints[j].a, joints[j].b});
    const JointTraits traits = traits_of(joints[j], model.joint_rows.pivot(j));
    if (traits.has_motor) model.motor_joints.push_back(j);
    JointMemory memory;
    JointBlocks blocks;
    model.joint_rows.rows(j, start_of(joints[j].a), start_of(joints[j].b), 0, memory, blocks);
    model.joint_block_starts.push_back(model.joint_block_starts.back() + blocks.size());
    if (joints[j].type != JointType::kGlue) model.joint_traits.push_back(traits);
    for (const double time :
         {joints[j].cues.hold_until > 0 ? joints[j].cues.hold_until : kInfinity, joints[j].cues.release_time}) {
      if (time < kInfinity) model.bond_cues.emplace_back(time, j);
    }
  }
  std::ranges::sort(model.bond_cues);
  model.plain_joints = model.joint_traits.size();
  model.joints_of = lists_by_body(ends, model.scene.bodies.size());
  std::erase_if(ends, [&](const BodyEntry& end) { return end.second >= model.plain_joints; });
  model.plain_joints_of = lists_by_body(std::move(ends), model.scene.bodies.size());
}

bool are_jointed(const Model& model, const State& state, BodyId a, BodyId b) {
  if (model.joints_of[a].size() > model.joints_of[b].size()) std::swap(a, b);
  const auto joins = [&](std::uint32_t j) {
    const JointDescription& joint = model.scene.joints[j];
    return (joint.a == b || joint.b == b) && !joint.collide && !state.joints[j].broken;
  };
  return std::ranges::any_of(model.plain_joints_of[a], joins);
}

}  // namespace

const ContactSet& BroadPhasePair::current() const {
  static const ContactSet none;
  return near ? near->set : none;
}

Proximity collide_broad_phase_pair(const Model& model, State& state, PairId id, double dt, double speculative_margin,
                                   PairState& own, std::vector<Contact>& found) {
  BroadPhasePair& pair = state.pairs[id];
  if (pair.jointed) return {false, kInfinity};
  const auto [a, b] = state.broad_phase.bodies_of(id);
  const Placement &first = state.placements[a], &second = state.placements[b];
  if (!pair.near) own.scale = model.scale_of(*first.collider, *second.collider);
  return collide_pair(model, first, second, dt, speculative_margin, pair.memory, own, found);
}

void release_ends(const Model& model, State& state, std::uint32_t joint) {
  const JointDescription& ends = model.scene.joints[joint];
  const PairId pair = ends.b == kNone ? kNone : pair_of(model, state, ends.a, ends.b);
  if (pair == kNone) return;
  state.pairs[pair].jointed = are_jointed(model, state, ends.a, ends.b);
  state.apart_until[pair] = 0;
  // Jointed bodies are often built overlapping.
  state.bodies[ends.a].just_placed = state.bodies[ends.b].just_placed = true;
}

bool ever_deforms(const Model& model, const BodyDescription& body) {
  return deforms_during(model.scene.shapes[body.shape], -kInfinity, kInfinity);
}

BodyState initial_body(const Model& model, BodyId id) {
  const BodyDescription& body = model.scene.bodies[id];
  BodyState state;
  state.motion.pose = principal_pose(model.inertias[id], body.pose);
  if (body.type == BodyType::kKinematic) state.motion = keyed_motion(body, model.inertias[id], 0, Side::kAfter);
  if (body.type == BodyType::kDynamic && !body.asleep) state.motion.velocity = {body.velocity, body.angular_velocity};
  state.role = body.appear_time > 0 ? Role::kAbsent : first_role(model, id);
  return state;
}

PairId pair_of(const Model& model, const State& state, BodyId a, BodyId b) {
  return model.inertias[a].mass > 0 ? state.broad_phase.find(a, b) : state.broad_phase.find(b, a);
}

Role first_role(const Model& model, BodyId id) {
  const BodyDescription& body = model.scene.bodies[id];
  if (body.type != BodyType::kDynamic) return body.type == BodyType::kStatic ? Role::kStatic : Role::kKeyed;
  return body.asleep && model.scene.sleep_enabled ? Role::kAsleep : Role::kAwake;
}

Model::Model(const SceneDescription& description, std::vector<Collider> built)
    : RigidModel(description, std::move(built)) {
  for (BodyId id = 0; id < scene.bodies.size(); ++id) {
    const BodyDescription& body = scene.bodies[id];
    dynamic_bodies += inertias[id].mass > 0 ? 1 : 0;
    if (body.appear_time > 0) cues.push_back({body.appear_time, EventKind::kAppear, id});
    cues.push_back({std::max(body.release_time, body.appear_time), EventKind::kRelease, id});
    cues.push_back({body.wake_time, EventKind::kWake, id});
    cues.push_back({body.vanish_time, EventKind::kVanish, id});
    if (body.type == BodyType::kKinematic ||
        (body.type == BodyType::kStatic && (body.surface_velocity != Vec3{} || ever_deforms(*this, body)))) {
      kinematic_bodies.push_back(id);
    }
  }
  index_joints(*this);
  std::erase_if(cues, [](const Cue& cue) { return cue.time == kInfinity; });
  std::ranges::stable_sort(cues, {}, &Cue::time);
}

void update_placement(const Model& model, State& state, BodyId id, const Twist& velocity) {
  const Pose& pose = state.bodies[id].motion.pose;
  Placement& placement = state.placements[id];
  // The chord of a turn is under twice the distance between its quaternions.
  const Quat &now = pose.rotation, before = dot(now, placement.rotation) < 0 ? -placement.rotation : placement.rotation;
  const double chord = 2 * std::sqrt(length_squared(now.vector() - before.vector()) + square(now.w - before.w));
  const double lever = placement.collider->symmetry == Symmetry::kAnyTurn ? 0 : placement.collider->radius;
  state.odometers[id].travel += length(pose.position - placement.position) + chord * lever;
  placement = place_body(model, id, pose, velocity);
}

namespace {

KILN_HOT void find_moves(const Model& model, State& state, std::span<const BodyId> bodies, double dt,
                         std::vector<BroadPhase::Move>& moves) {
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (i + 4 < bodies.size())
      prefetch(model.bodies[bodies[i + 4]].collider->radius, model.bodies[bodies[i + 4]].collider->symmetry);
    const BodyId id = bodies[i];
    const BodyState& body = state.bodies[id];
    Placement& placement = state.placements[id];
    if (body.role == Role::kAwake) update_placement(model, state, id, body.expected);
    const double size = placement.collider->has_planes ? 0 : placement.collider->size;
    const double margin =
        model.search_distance(size) + 2 * model.sag() + body.speculative_margin + swing_of(placement, dt);
    const Vec3 travel = placement.velocity.linear * dt;
    Odometer& odometer = state.odometers[id];
    if (odometer.horizon < kInfinity) odometer.horizon = odometer.travel + margin + length(travel);
    const Aabb needed = grown(swept(bounds_of(placement), travel), margin), &held = state.broad_phase.box_of(id);
    const bool holds = contains(held, needed);
    if (holds && half_area(held) <= kLoosestArea * half_area(needed)) continue;
    const double radius = placement.collider->radius;
    const double room = std::min(kFatSteps, 3 * radius / std::max(length(travel), 1e-300));
    const double turning = std::min(kFatTurns * swing_of(placement, dt), kMostFatShare * radius);
    const Aabb fat = grown(swept(needed, travel * room), std::max(kFatShare * size, turning));
    if (!holds || half_area(held) > kLoosestArea * half_area(fat)) moves.push_back({id, fat});
  }
}

}  // namespace

void update_bounds(const Model& model, State& state, std::span<const BodyId> bodies, double dt) {
  constexpr std::size_t kChunk = 256;
  std::vector<std::vector<BroadPhase::Move>> found(chunk_count(bodies.size(), kChunk));
  parallel_chunks(bodies.size(), kChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    find_moves(model, state, bodies.subspan(begin, end - begin), dt, found[chunk]);
  });
  std::vector<BroadPhase::Move> moves;
  for (const auto& chunk : found) moves.insert(moves.end(), chunk.begin(), chunk.end());
  move_bounds(model, state, moves);
}

void move_bounds(const Model& model, State& state, std::span<const BroadPhase::Move> moves) {
  constexpr std::size_t kChunk = 256;
  const auto waits = [&](BodyId id) {
    return is_latent(model.scene.bodies[id]) && state.bodies[id].role == Role::kAbsent;
  };
  const std::vector<PairId> added = state.broad_phase.move(
      moves, [&](BodyId a, BodyId b) { return model.may_collide(a, b) && !waits(a) && !waits(b); });
  state.pairs.resize(state.broad_phase.pair_capacity());
  state.apart_until.resize(state.pairs.size());
  parallel_for(added.size(), kChunk, [&](std::size_t i) {
    const auto [a, b] = state.broad_phase.bodies_of(added[i]);
    state.pairs[added[i]] = {.jointed = !state.joints.empty() && are_jointed(model, state, a, b)};
    state.apart_until[added[i]] = 0;
  });
}

void wake(State& state, BodyId body, StepLog& log) {
  if (state.bodies[body].role != Role::kAsleep) return;
  state.bodies[body].role = Role::kAwake;
  state.awake.push_back(body);
  log.events.push_back({EventKind::kWake, state.time, body});
}

}  // namespace kiln
