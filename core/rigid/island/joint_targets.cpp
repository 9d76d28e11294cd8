#include "core/rigid/island/joint_targets.h"

#include <cstring>
#include <utility>

#include "core/math/wide.h"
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
KILN_HOT bool note_row_motions(Island& island, double time) {
  bool same = std::exchange(island.row_time, time) == time && island.row_motions.size() == island.size();
  island.row_motions.resize(island.size());
  for (std::size_t n = 0; n < island.size(); ++n) {
    const BodyState& body = island.bodies[n];
    Motion& noted = island.row_motions[n];
    same = same && std::memcmp(&noted.pose, &body.motion.pose, sizeof(Pose)) == 0 &&
           std::memcmp(&noted.velocity, &body.expected, sizeof(Twist)) == 0;
    if (same) continue;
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

// A short cut for a pivot whose ends are dynamic bodies or the world, of which a chain has many.
KILN_HOT void make_pivot_rows(Island& island, const Pivot& pivot, IslandJoint& joint) {
  static const BodyState kWorld;
  const BodyState &a = island.bodies[joint.node_a], &b = joint.node_b == kNone ? kWorld : island.bodies[joint.node_b];
  const auto arm_of = [](const Quat& rotation, const Vec3& own) {
    const Wide3 axis = wide(rotation.vector()), arm = wide(own), twice = cross(axis, arm) * 2;
    return arm + twice * rotation.w + cross(axis, twice);
  };
  const Wide3 arm_a = arm_of(a.motion.pose.rotation, pivot.on_a), arm_b = arm_of(b.motion.pose.rotation, pivot.on_b);
  const Wide3 offset = wide(b.motion.pose.position) - wide(a.motion.pose.position);
  const auto inward = [](const Wide3& spin, const Wide3& arm) { return cross(spin, cross(spin, arm)); };
  JointBlock& block = island.joint_blocks[joint.first];
  set_point_lock(block, narrow(arm_a), narrow(arm_b), narrow(offset + (arm_b - arm_a)),
                 narrow(inward(wide(b.expected.angular), arm_b) - inward(wide(a.expected.angular), arm_a)));
  joint.arms = {narrow(arm_a), narrow(arm_a - offset)};
  joint.error = max_component(abs(block.error));
}

// motion(body, node) gives that of each of the gear's three bodies.
template <class MotionOf>
void make_carried_rows(Island& island, IslandJoint& joint, const MotionOf& motion) {
  const JointDescription& gear = *joint.description;
  const BodyId carrier = carrier_of(island, joint);
  const std::array nodes{joint.node_a, joint.node_b, island.node_of(carrier)};
  const std::span rows = std::span(island.joint_blocks).subspan(joint.first, joint.count);
  // Both wheels have broken out of their carrier.
  if (nodes[2] == kNone && island.model->scene.bodies[carrier].type == BodyType::kDynamic) {
    std::ranges::fill(rows, JointBlock{});
    return;
  }
  const std::array motions{motion(gear.a, nodes[0]), motion(gear.b, nodes[1]), motion(carrier, nodes[2])};
  JointBlocks blocks;
  island.model->joint_rows.carried_rows(joint.index, motions, joint.state.memory, blocks);
  joint.arms = island.model->joint_rows.arms(joint.index, motions[0].pose, motions[1].pose);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    rows[k] = blocks[k];
    if (nodes[k] == kNone) rows[k].rate.x -= dot(rows[k].angular_a.x, motions[k].velocity.angular);
  }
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

// Whether row x holds a speed, with a force within its limit.
bool holds_speed(const JointBlock& block) { return block.is_friction || block.is_motor(); }

// Bounds such a row's impulse to that of `span` seconds.
void limit_force(LinkTarget& target, const JointBlock& block, double span) {
  target.high = block.force_limit * span;
  target.low = -target.high;
  if (block.along == RowLaw::kAcrossSlip) target.compliance = 1 / (block.damping * span);
}

// The greatest impulse of a lock or a limit in `span` seconds, where its keyed end is blocked.
double hold_of(const IslandJoint& joint, const JointBlock& block, double span) {
  return joint.state.keyed_end.is_on() ? joint.state.keyed_end.limit(block.is_turn) * span : kInfinity;
}

// The speed that closes a joint: in one step, or if it has given way, no faster than a fall through the gap.
Vec3 closing_speed(const Island& island, const IslandJoint& joint, const JointBlock& block) {
  const RigidModel& model = *island.model;
  if (!joint.state.keyed_end.is_on()) return block.error / model.step;
  const double gap = length(block.error) * (block.is_turn ? joint.lever : 1);
  return block.error / std::max(model.step, std::sqrt(gap / (2 * model.typical_acceleration)));
}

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
    target.low = target.high = -std::clamp(pull, -block.force_limit, block.force_limit) * span;
    return;
  }
  target.high = block.force_limit < kInfinity ? block.force_limit * span : kInfinity;
  target.low = -target.high;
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
    if (joint.state.broken) return;
    if (carrier_of(island, joint) != kNone) {
      const auto motion = [&](BodyId body, std::uint32_t node) {
        return motion_of(island, body, node, velocity_time, side);
      };
      make_carried_rows(island, joint, motion);
      joint.error = std::abs(island.joint_blocks[joint.first].error.x) * joint.lever;
      return;
    }
    if (unmoved && joint.fixed_body() == kNone) return;
    const bool is_plain = joint.node_a != kNone && (joint.node_b != kNone || joint.traits.holds_to_world);
    const Pivot* pivot = is_plain && !joint.state.keyed_end.is_on() ? joint.traits.pivot : nullptr;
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
    // A joint that has given way to its keyed end is closed by force alone, and holds again once it is.
    if (joint.state.keyed_end.is_on()) joint.error = 0;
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
    if (joint.state.broken || carrier_of(island, joint) != kNone) return;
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

double spring_rate_squared(const Island& island, const IslandJoint& joint) {
  double fastest = 0;
  for (const JointBlock& block : std::span(island.joint_blocks).subspan(joint.first, joint.count)) {
    if (block.stiffness > 0) fastest = std::max(fastest, block.stiffness * mobility_of(island, joint, block));
  }
  return fastest;
}

bool is_joint_closed(const Island& island, const IslandJoint& joint) {
  const auto is_within = [&](const JointBlock& block) {
    return error_of(block) * (block.is_turn ? joint.lever : 1) <= joint_tolerance(island, joint);
  };
  return std::ranges::all_of(std::span(island.joint_blocks).subspan(joint.first, joint.count), is_within);
}

double joint_tolerance(const Island& island, const IslandJoint& joint) {
  // Each kick closes a joint to second order, so its error does not add up.
  const Accuracy& accuracy = island.model->accuracy;
  return joint.lever * std::min(accuracy.overlap_limit / 4, 20 * accuracy.tolerance);
}

KILN_HOT LinkTarget step_target(const Island& island, const IslandJoint& joint, std::uint32_t block, double dt,
                                double span) {
  const JointBlock& rows = island.joint_blocks[block];
  const Vec3 coasting = rows.rate + rows.bend * (dt / 2);
  const Vec3 closing = closing_speed(island, joint, rows);
  const double strength = std::min(strength_left(joint, rows, span), hold_of(joint, rows, span));
  LinkTarget target = held(rows, coasting + closing, true, strength);
  target.guess = island.joint_forces[block] * span;
  if (rows.along != RowLaw::kLock && rows.along != RowLaw::kServo) target.bias.x = coasting.x;
  if (rows.along == RowLaw::kLimit && rows.error.x > 0) target.bias.x += rows.error.x / dt;
  if (rows.along == RowLaw::kLimit && rows.error.x < 0 && joint.state.keyed_end.is_on()) target.bias.x += closing.x;
  if (holds_speed(rows)) limit_force(target, rows, span);
  if (rows.along == RowLaw::kSpring) set_spring(target, rows, mobility_of(island, joint, rows), dt, span);
  return target;
}

LinkTarget catch_up_target(const Island& island, const IslandJoint& joint, std::uint32_t block) {
  const JointBlock& rows = island.joint_blocks[block];
  LinkTarget target = held(rows, rows.rate, island.joint_forces[block].x > 0, hold_of(joint, rows, island.lag));
  target.guess = island.joint_forces[block] * island.lag;
  if (holds_speed(rows) && island.lag > 0) limit_force(target, rows, island.lag);
  if (rows.along == RowLaw::kSpring) target.low = target.high = target.guess.x;
  return target;
}

LinkTarget impact_target(const Island& island, const IslandJoint& joint, std::uint32_t block) {
  const JointBlock& rows = island.joint_blocks[block];
  const double strength = std::min(strength_left(joint, rows, 0), hold_of(joint, rows, 0));
  LinkTarget target = held(rows, rows.rate, is_at_limit(island, joint, block), strength);
  if (rows.is_motor() && rows.force_limit == kInfinity) {
    target.low = -kInfinity;
    target.high = kInfinity;
  }
  return target;
}

LinkTarget closing_target(const Island& island, const IslandJoint& joint, std::uint32_t block) {
  const JointBlock& rows = island.joint_blocks[block];
  if (joint.state.keyed_end.is_on()) return {};
  LinkTarget target = held(rows, rows.error, true, kInfinity);
  // A motor that is not at its limit keeps the place that it has reached.
  const bool is_stalled = rows.is_motor() && joint.state.memory.motors.is_on();
  if (holds_speed(rows) && !is_stalled && std::abs(island.joint_forces[block].x) < 0.999 * rows.force_limit) {
    target.bias.x = 0;
    target.low = -kInfinity;
    target.high = kInfinity;
  }
  return target;
}

}  // namespace kiln
