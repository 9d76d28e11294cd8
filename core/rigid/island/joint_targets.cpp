#include "core/rigid/island/joint_targets.h"

#include <utility>

#include "core/rigid/island/joint_loads.h"
#include "core/rigid/joints/joint_ends.h"

namespace kiln {
namespace {

Motion motion_of(const Island& island, BodyId body, std::uint32_t node, double velocity_time, Side side) {
  if (node != kNone) return {island.bodies[node].motion.pose, island.bodies[node].expected};
  if (body == kNone) return {};
  const auto at = [&](double time) { return island.model->motion_at(body, time, side); };
  return {at(island.time).pose, at(velocity_time).velocity};
}

// Returns whether they are those that the rows were last made for.
bool note_row_motions(Island& island, double time) {
  bool same = std::exchange(island.row_time, time) == time && island.row_motions.size() == island.size();
  island.row_motions.resize(island.size());
  for (std::size_t n = 0; n < island.size(); ++n) {
    const BodyState& body = island.bodies[n];
    Motion& noted = island.row_motions[n];
    same = same && noted.pose == body.motion.pose && noted.velocity == body.expected;
    noted.pose = body.motion.pose;
    noted.velocity = body.expected;
  }
  return same;
}

double error_of(const JointBlock& block) {
  const double along = block.along == RowLaw::kLock    ? std::abs(block.error.x)
                       : block.along == RowLaw::kLimit ? -block.error.x
                                                       : 0;
  return std::max({0.0, along, block.locks_across ? std::max(std::abs(block.error.y), std::abs(block.error.z)) : 0});
}

// An end that is not dynamic is one more thing that the clock gives.
void add_given_speeds(const IslandJoint& joint, const Motion& a, const Motion& b, JointBlock& block) {
  const auto speed = [&](const Motion& end, const Mat3& angular) {
    return transposed_times(block.linear, end.velocity.linear) + transposed_times(angular, end.velocity.angular);
  };
  if (joint.node_a == kNone) block.rate -= speed(a, block.angular_a);
  if (joint.node_b == kNone) block.rate += speed(b, block.angular_b);
}

// A short cut for a pivot between two dynamic bodies, of which a chain has many.
void make_pivot_rows(Island& island, const Pivot& pivot, IslandJoint& joint) {
  const BodyState &a = island.bodies[joint.node_a], &b = island.bodies[joint.node_b];
  const Vec3 arm_a = rotate(a.motion.pose.rotation, pivot.on_a), arm_b = rotate(b.motion.pose.rotation, pivot.on_b);
  const Vec3 offset = b.motion.pose.position - a.motion.pose.position;
  const auto inward = [](const Vec3& spin, const Vec3& arm) { return cross(spin, cross(spin, arm)); };
  JointBlock& block = island.joint_blocks[joint.first];
  set_point_lock(block, arm_a, arm_b, offset + (arm_b - arm_a),
                 inward(b.expected.angular, arm_b) - inward(a.expected.angular, arm_a));
  joint.arms = {arm_a, arm_a - offset};
  joint.error = max_component(abs(block.error));
}

// The locks of a block, and its limit if `at_limit`, each with the given strength.
LinkTarget held(const JointBlock& block, const Vec3& bias, bool at_limit, double strength) {
  LinkTarget target{bias};
  if (block.locks_across) target.radius = strength;
  if (block.along == RowLaw::kLock) {
    target.low = -strength;
    target.high = strength;
  }
  if (block.along == RowLaw::kLimit && at_limit) target.high = strength;
  return target;
}

bool is_motor(const JointBlock& block) { return block.along == RowLaw::kSpeed || block.along == RowLaw::kServo; }

bool is_at_limit(const Island& island, const IslandJoint& joint, std::uint32_t block) {
  const JointBlock& rows = island.joint_blocks[block];
  return island.joint_forces[block].x > 0 ||
         rows.error.x * (rows.is_turn ? joint.lever : 1) <= joint_tolerance(island, joint);
}

// Of row x: its speed for a unit of impulse.
double mobility_of(const Island& island, const IslandJoint& joint, const JointBlock& block) {
  return island.mobility(joint.node_a, block.linear.x, block.angular_a.x) +
         island.mobility(joint.node_b, block.linear.x, block.angular_b.x);
}

// A soft spring acts with its present force, which keeps its energy. As it nears the stiffness at which that is
// unstable, it acts more and more with its force at the end of the substep.
void set_spring(LinkTarget& target, const JointBlock& block, double mobility, double dt, double span) {
  const double swing = block.stiffness * mobility * dt * dt, implicit = swing > 1 ? 1 - 1 / swing : 0;
  const double resistance = block.stiffness * implicit * dt + block.damping, pull = block.stiffness * block.error.x;
  if (resistance == 0) {
    target.low = target.high = -pull * span;
    return;
  }
  target.low = -kInfinity;
  target.high = kInfinity;
  target.compliance = 1 / (resistance * span);
  target.bias.x += pull / resistance;
}

}  // namespace

void make_joint_rows(Island& island, double velocity_time, Side side) {
  if (island.joints.empty()) return;
  const JointRows& rows = island.model->joint_rows;
  const double time = std::min(velocity_time, island.time);
  const bool unmoved = note_row_motions(island, time);
  parallel_for(island.joints.size(), kIslandChunk, [&](std::size_t j) {
    IslandJoint& joint = island.joints[j];
    if (joint.state.broken || (unmoved && joint.fixed_body() == kNone)) return;
    const Pivot* pivot = joint.node_a != kNone && joint.node_b != kNone ? rows.pivot(joint.index) : nullptr;
    if (pivot != nullptr) return make_pivot_rows(island, *pivot, joint);
    joint.error = 0;
    const Motion a = motion_of(island, joint.description->a, joint.node_a, velocity_time, side);
    const Motion b = motion_of(island, joint.description->b, joint.node_b, velocity_time, side);
    JointBlocks blocks;
    rows.rows(joint.index, a, b, time, joint.state.memory, blocks);
    joint.arms = rows.arms(joint.index, a.pose, b.pose);
    for (std::uint32_t k = 0; k < joint.count; ++k) {
      JointBlock& block = island.joint_blocks[joint.first + k] = blocks[k];
      add_given_speeds(joint, a, b, block);
      joint.error = std::max(joint.error, error_of(block) * (block.is_turn ? joint.lever : 1));
    }
  });
}

// Along the rows of the middle, a chord of the true path is at right angles to the joint's force.
void turn_joint_rows(Island& island, double dt) {
  if (island.joints.empty()) return;
  const double middle = island.time + dt / 2;
  const auto halfway = [&](BodyId body, std::uint32_t node) {
    if (node != kNone) {
      Motion motion{island.bodies[node].motion.pose, island.bodies[node].expected};
      displace(motion.pose, motion.velocity * (dt / 2));
      return motion;
    }
    if (body == kNone) return Motion{};
    return island.model->motion_at(body, middle, Side::kAfter);
  };
  parallel_for(island.joints.size(), kIslandChunk, [&](std::size_t j) {
    IslandJoint& joint = island.joints[j];
    if (joint.state.broken) return;
    const Motion a = halfway(joint.description->a, joint.node_a), b = halfway(joint.description->b, joint.node_b);
    JointMemory memory = joint.state.memory;
    JointBlocks blocks;
    island.model->joint_rows.rows(joint.index, a, b, middle, memory, blocks);
    joint.arms = island.model->joint_rows.arms(joint.index, a.pose, b.pose);
    for (std::uint32_t k = 0; k < joint.count; ++k) {
      JointBlock& block = island.joint_blocks[joint.first + k];
      const Vec3 error = block.error;
      block = blocks[k];
      block.error = error;
      block.bend = {};
      add_given_speeds(joint, a, b, block);
    }
  });
  island.row_motions.clear();
}

double joint_tolerance(const Island& island, const IslandJoint& joint) {
  // Each kick closes a joint to second order, so its error does not add up.
  const Accuracy& accuracy = island.model->accuracy;
  return joint.lever * std::min(accuracy.overlap_limit / 4, 20 * accuracy.tolerance);
}

LinkTarget step_target(const Island& island, const IslandJoint& joint, std::uint32_t block, double dt, double span) {
  const JointBlock& rows = island.joint_blocks[block];
  const Vec3 coasting = rows.rate + rows.bend * (dt / 2);
  const Vec3 closing = rows.error / island.model->step;
  LinkTarget target = held(rows, coasting + closing, true, strength_left(joint, rows, span));
  target.guess = island.joint_forces[block] * span;
  if (rows.along != RowLaw::kLock && rows.along != RowLaw::kServo) target.bias.x = coasting.x;
  if (rows.along == RowLaw::kLimit) target.bias.x += std::max(0.0, rows.error.x) / dt;
  if (is_motor(rows)) {
    target.high = rows.force_limit * span;
    target.low = -target.high;
  }
  if (rows.along == RowLaw::kSpring) set_spring(target, rows, mobility_of(island, joint, rows), dt, span);
  return target;
}

LinkTarget catch_up_target(const Island& island, const IslandJoint& /*joint*/, std::uint32_t block) {
  const JointBlock& rows = island.joint_blocks[block];
  LinkTarget target = held(rows, rows.rate, island.joint_forces[block].x > 0, kInfinity);
  target.guess = island.joint_forces[block] * island.lag;
  if (is_motor(rows) && island.lag > 0) {
    target.high = rows.force_limit * island.lag;
    target.low = -target.high;
  }
  if (rows.along == RowLaw::kSpring) target.low = target.high = target.guess.x;
  return target;
}

LinkTarget impact_target(const Island& island, const IslandJoint& joint, std::uint32_t block) {
  const JointBlock& rows = island.joint_blocks[block];
  LinkTarget target = held(rows, rows.rate, is_at_limit(island, joint, block), strength_left(joint, rows, 0));
  if (is_motor(rows) && rows.force_limit == kInfinity) {
    target.low = -kInfinity;
    target.high = kInfinity;
  }
  return target;
}

LinkTarget closing_target(const Island& island, const IslandJoint& /*joint*/, std::uint32_t block) {
  const JointBlock& rows = island.joint_blocks[block];
  LinkTarget target = held(rows, rows.error, true, kInfinity);
  // A motor that is not at its limit keeps the place that it has reached.
  if (is_motor(rows) && std::abs(island.joint_forces[block].x) < 0.999 * rows.force_limit) {
    target.bias.x = 0;
    target.low = -kInfinity;
    target.high = kInfinity;
  }
  return target;
}

}  // namespace kiln
