#include "core/rigid/drives/drive_guard.h"

#include <utility>

#include "core/rigid/drives/strain.h"
#include "core/rigid/glue/glue_loads.h"
#include "core/rigid/island/joint_targets.h"

namespace kiln {
namespace {

// A stalled drive pushes with this many times the weight of its island: enough to lift and drag all of it, and no
// harder for the solver than that weight. No more than kMostStallMass times its lighter end counts, for the same
// reason.
constexpr double kStallWeights = 3, kMostStallMass = 100;

// A drive is free while it needs less than this share of that force. Its stall ends after this many seconds of that,
// which is chosen to outlast a rebound from what blocks it.
constexpr double kSpareShare = 0.9, kRecoverySeconds = 0.1;

constexpr double kCrushRetryInterval = 0.04;  // s: about a frame

std::span<const JointBlock> blocks_of(const Island& island, const IslandJoint& joint) {
  return std::span(island.joint_blocks).subspan(joint.first, joint.count);
}

// Beyond half of a body, the way out of an overlap is no longer the way in.
bool is_shallow_crush(const Island& island, const IslandPair& pair) {
  const auto thickness = [&](BodyId body) { return island.model->bodies[body].collider->thickness; };
  const auto closes = [&](const Contact& contact) {
    IslandPair pushing = pair;
    pushing.yields = false;
    return dot(imposed_velocity(pushing, contact), contact.normal) < 0;
  };
  return pair.yields && -pair.set->lowest_gap < std::min(thickness(pair.a), thickness(pair.b)) / 2 &&
         std::ranges::any_of(pair.contacts(), closes);
}

Stall stall_of(const Island& island, const IslandJoint& joint) {
  const RigidModel& model = *island.model;
  double mass = island_mass(island), moment = mass * reach_of(island, joint);
  for (const auto& [node, arm] : {std::pair(joint.node_a, joint.arms.a), std::pair(joint.node_b, joint.arms.b)}) {
    if (node == kNone) continue;
    const double most = kMostStallMass * model.inertias[island.ids[node]].mass;
    mass = std::min(mass, most);
    moment = std::min(moment, most * (length(arm) + model.bodies[island.ids[node]].collider->radius));
  }
  const double acceleration = kStallWeights * model.typical_acceleration;
  return {mass * acceleration, moment * acceleration};
}

double asked_speed(const Island& island, const IslandJoint& joint) {
  double sum = 0;
  for (const JointBlock& block : blocks_of(island, joint)) sum += block.is_motor() ? block.rate.x : 0;
  return sum;
}

// Counts the time for which a drive has been free, and ends its stall once that is long enough.
void recover(Stall& stall, bool is_free, double dt) {
  stall.free_for = is_free ? stall.free_for + dt : 0;
  if (stall.free_for >= kRecoverySeconds) stall = {};
}

// One that is told to turn back has its strength at once. But a servo must first catch up, or it would jump.
void recover_motors(const Island& island, IslandJoint& joint) {
  Stall& stall = joint.state.memory.motors;
  bool is_at_target = true, has_spare_force = true;
  for (std::uint32_t k = joint.first; k < joint.first + joint.count; ++k) {
    const JointBlock& block = island.joint_blocks[k];
    if (!block.is_motor()) continue;
    if (std::abs(block.lag) * (block.is_turn ? joint.lever : 1) > joint_tolerance(island, joint)) is_at_target = false;
    if (std::abs(island.joint_forces[k].x) > kSpareShare * stall.limit(block.is_turn)) has_spare_force = false;
  }
  if (is_at_target && asked_speed(island, joint) * stall.speed < 0) {
    stall = {};
    return;
  }
  recover(stall, is_at_target && has_spare_force, island.end - island.start);
}

bool is_keyed_end_free(const Island& island, const IslandJoint& joint) {
  const Stall& stall = joint.state.keyed_end;
  return is_joint_closed(island, joint) && length(joint.state.force) < kSpareShare * stall.force &&
         length(joint.state.torque) < kSpareShare * stall.torque;
}

}  // namespace

void DriveGuard::begin(const Island& island) {
  is_driven_ = has_drive(island);
  if (!is_driven_) return;
  is_repeat_ = forces_glue_ = false;
  stalled_.clear();
  island.bodies.copy_to(bodies_);
  joints_ = island.joints;
  joint_forces_ = island.joint_forces;
}

void DriveGuard::begin_substeps(Island& island, ContactProblem& problem) {
  if (!is_driven_) return;
  substep_start_ = island.start;
  top_speed_ = top_speed(island);
  island.was_articulated = false;
  while (forces_glue_ && !test_.run(island, problem, 2 * (island.end - island.start)).is_clear() &&
         BlockageTest::force_glue(island, problem))
    hold_pieces_together(island);
  overreach_ = find_overreach(island);
  const bool is_due = std::floor(island.start / kCrushRetryInterval) < std::floor(island.end / kCrushRetryInterval);
  if (is_due && !is_repeat_) retry_crushes(island, problem);
}

// Lets a keyframed body push again if the way has cleared.
void DriveGuard::retry_crushes(Island& island, ContactProblem& problem) {
  std::vector<IslandPair*> tried;
  for (IslandPair& pair : island.pairs) {
    if (is_shallow_crush(island, pair)) tried.push_back(&pair);
  }
  if (tried.empty()) return;
  for (IslandPair* pair : tried) pair->yields = false;
  const bool is_blocked = !test_.run(island, problem, kCrushRetryInterval).is_clear();
  for (IslandPair* pair : tried) pair->yields = pair->set->crushed = is_blocked;
}

bool DriveGuard::find_conflict(Island& island, ContactProblem& problem) {
  if (!is_driven_) return false;
  const double dt = island.time - std::exchange(substep_start_, island.time);
  const double first_speed = std::exchange(top_speed_, top_speed(island));
  const bool is_suspect = dt > 0 && shows_strain(island, dt, first_speed, top_speed_);
  island.was_articulated = false;
  if (overreach_.is_clear() && !is_suspect) return false;

  // Over twice the substep, a drive that is blocked at all in this one is blocked for half of the time.
  const Blockage& blockage = overreach_.is_clear() ? test_.run(island, problem, 2 * dt) : overreach_;
  if (blockage.is_clear()) return false;
  is_repeat_ = true;
  if (!island.clusters.empty() && !std::exchange(forces_glue_, true)) return true;
  for (const std::uint32_t pair : blockage.pairs) island.pairs[pair].yields = true;
  for (const BlockedJoint& blocked : blockage.joints) stall(island, blocked);
  return true;
}

// Whatever load the drive bore before it was blocked, it goes on bearing.
void DriveGuard::stall(const Island& island, const BlockedJoint& blocked) {
  const IslandJoint& joint = island.joints[blocked.joint];
  constexpr double kMostLoad = 30;  // times the usual force; more is no load, but the conflict itself as it drew near
  const Stall least = stall_of(island, joint);
  Stall stall = least;
  stall.speed = asked_speed(island, joint);
  for (std::uint32_t k = 0; k < joint.count; ++k) {
    const JointBlock& block = blocks_of(island, joint)[k];
    if (block.is_motor() != blocked.is_motor) continue;
    double& limit = block.is_turn ? stall.torque : stall.force;
    limit =
        std::max(limit, std::min(2 * length(joint_forces_[joint.first + k]), kMostLoad * least.limit(block.is_turn)));
  }
  JointState& state = joints_[blocked.joint].state;
  (blocked.is_motor ? state.memory.motors : state.keyed_end) = stall;
  stalled_.push_back({joint.index, blocked.is_motor, blocked.obstacle});
}

void DriveGuard::rewind(Island& island) const {
  std::ranges::copy(bodies_, island.bodies.begin());
  island.joints = joints_;
  island.joint_forces = joint_forces_;
  island.stale_contacts.clear();
}

void DriveGuard::finish(Island& island) const {
  if (!is_driven_) return;
  island.log.stalled = stalled_;
  for (std::size_t j = 0; island.time >= island.end && j < island.joints.size(); ++j) {
    IslandJoint& joint = island.joints[j];
    JointState& state = joint.state;
    if (state.memory.motors.is_on()) recover_motors(island, joint);
    if (state.keyed_end.is_on()) recover(state.keyed_end, is_keyed_end_free(island, joint), island.end - island.start);
  }
}

}  // namespace kiln
