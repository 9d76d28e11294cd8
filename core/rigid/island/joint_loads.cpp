#include "core/rigid/island/joint_loads.h"

#include "core/base/cpu_clones.h"

namespace kiln {
namespace {

// The share of a smoothed load that is left after `span`.
double fading(double span) { return std::max(0.0, 1 - span / kLoadSmoothing); }

// About the anchor: of all the rows, and of those that count toward breaking.
struct JointImpulse {
  Vec3 push, twist, borne_push, borne_twist;
  Vec3 ball_friction;  // on b
};

JointImpulse impulse_on_a(const Island& island, const IslandJoint& joint, std::span<const Vec3> impulses) {
  JointImpulse sum;
  const std::uint32_t count = carrier_of(island, joint) == kNone ? joint.count : 1;  // the rest are not on a
  for (std::uint32_t k = 0; k < count; ++k) {
    const JointBlock& block = island.joint_blocks[joint.first + k];
    const auto add = [&](const Vec3& impulse, Vec3& linear, Vec3& angular) {
      const Vec3 along = block.linear * impulse;
      linear -= along;
      angular -= block.angular_a * impulse - cross(joint.arms.a, along);
    };
    const Vec3& impulse = impulses[k];
    add(impulse, sum.push, sum.twist);
    if (block.along == RowLaw::kAlongSlip || block.along == RowLaw::kAcrossSlip)
      sum.ball_friction += block.angular_b * impulse;
    if (block.bears_load) add(impulse, sum.borne_push, sum.borne_twist);
  }
  return sum;
}

}  // namespace

double strength_left(const IslandJoint& joint, const JointBlock& block, double span) {
  if (!block.bears_load || !joint.can_break()) return kInfinity;
  const double limit = block.is_turn ? joint.description->break_torque : joint.description->break_force;
  const double load = block.is_turn ? joint.state.smoothed_torque : joint.state.smoothed_force;
  return std::max(0.0, 1.001 * limit - load * fading(span)) * std::max(span, kLoadSmoothing);
}

bool bear_load(const Island& island, IslandJoint& joint, std::span<const Vec3> impulses, double span, bool steady) {
  JointState& state = joint.state;
  const double over = steady ? span : std::max(span, kLoadSmoothing), left = fading(span);
  if (joint.traits.pivot != nullptr) {  // its rows are the world's axes, and bear no torque
    if (span > 0) state.force = impulses[0] * (-1 / span);
    state.smoothed_force = state.smoothed_force * left + length(impulses[0]) / over;
    return joint.can_break() && state.smoothed_force > joint.description->break_force;
  }
  const JointImpulse whole = impulse_on_a(island, joint, impulses);
  if (span > 0) {
    state.force = whole.push / span;
    state.torque = whole.twist / span;
    state.memory.friction_torque = whole.ball_friction / span;
  }
  state.smoothed_force = state.smoothed_force * left + length(whole.borne_push) / over;
  state.smoothed_torque = state.smoothed_torque * left + length(whole.borne_twist) / over;
  return state.smoothed_force > joint.description->break_force ||
         state.smoothed_torque > joint.description->break_torque;
}

void break_joint(Island& island, IslandJoint& joint) {
  const JointDescription& description = *joint.description;
  const bool from_a = joint.node_a != kNone;
  const Vec3 point =
      island.bodies[from_a ? joint.node_a : joint.node_b].motion.pose.position + (from_a ? joint.arms.a : joint.arms.b);
  island.log.events.push_back(
      {EventKind::kBreak, island.time, description.a, description.b, point, normalized_or(joint.state.force, {}),
       joint.state.smoothed_force * kLoadSmoothing * metres_in(island.model->scene.unit), 0, joint.index});
  joint.state = {.memory = joint.state.memory, .broken = true};
  joint.error = 0;
}

KILN_HOT void bear_loads(Island& island, const ContactProblem& problem, double span) {
  const std::span<const std::uint32_t> chosen = problem.joints();
  parallel_for(chosen.size(), kIslandChunk, [&](std::size_t i) {
    IslandJoint& joint = island.joints[chosen[i]];
    InlineVector<Vec3, kMaxJointBlocks> impulses;
    for (std::uint32_t k = 0; k < joint.count; ++k) {
      impulses.push_back(problem.joint_impulse_of(island, i, k));
      if (span > 0) island.joint_forces[joint.first + k] = impulses[k] / span;
    }
    // What hangs at rest when the shot begins has hung there for a long time.
    const auto at_rest = [&](std::uint32_t node) { return node == kNone || island.bodies[node].expected == Twist{}; };
    const bool steady = island.time == 0 && span > 0 && at_rest(joint.node_a) && at_rest(joint.node_b);
    joint.state.broken = bear_load(island, joint, {impulses.begin(), impulses.end()}, span, steady);
  });
  for (const std::uint32_t j : chosen) {
    if (island.joints[j].state.broken) break_joint(island, island.joints[j]);
  }
}

}  // namespace kiln
