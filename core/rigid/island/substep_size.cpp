#include "core/rigid/island/substep_size.h"

#include "core/rigid/contact/ccd_pairs.h"
#include "core/rigid/contact/rim_precession.h"
#include "core/rigid/island/activity.h"

namespace kiln {
namespace {

// A body that rattles to rest has no end of impacts. After this many in a step, the rest are resolved ahead.
constexpr int kMostTimedImpacts = kMostSubsteps / 2;

// Radians in one substep. Contacts are linearised at its start, which misplaces a point by half the square of the turn:
// 0.5% and 8% of its arm.
constexpr double kTimedTurn = 0.1, kUntimedTurn = 0.4;

constexpr double kShortestShare = 0.2501;  // of a step: a swing takes at most four substeps in one

// The energy of a motion grows as the square of its rate, and so does the share of that which kicks get wrong. So the
// error of many motions is that of one at this mean, in which each square is its own weight and idle ones have none.
class TypicalRate {
 public:
  void add(double rate_squared) {
    weights_ += rate_squared;
    errors_ += square(rate_squared);
  }
  double squared() const { return weights_ > 0 ? errors_ / weights_ : 0; }

 private:
  double weights_ = 0, errors_ = 0;
};

// A chain under tension rings like a string. This is the square of the fastest rate.
double ringing_rate_squared(Island& island) {
  std::vector<double>& rates_squared = island.swing_rates;
  rates_squared.assign(island.size(), 0);
  double fastest = 0;
  for (const IslandJoint& joint : island.joints) {
    if (joint.description->type == JointType::kFixed) continue;
    const Pivot* pivot = island.model->joint_rows.pivot(joint.index);
    const auto add_end = [&](std::uint32_t node, const Vec3& arm, Vec3 Pivot::*mount) {
      if (node == kNone) return;
      // About the axis across the arm that turns most easily.
      const Vec3 own = pivot != nullptr ? pivot->*mount : unrotate(island.bodies[node].motion.pose.rotation, arm);
      if (own == Vec3{}) return;
      const Vec3& root = island.model->bodies[island.ids[node]].inverse_root_moments;
      const double mobility =
          max_component(times(times(root, root), splat(1) - times(own, own) * (1 / length_squared(own))));
      rates_squared[node] += std::abs(dot(joint.state.force, arm)) * mobility;
      fastest = std::max(fastest, rates_squared[node]);
    };
    add_end(joint.node_a, joint.arms.a, &Pivot::on_a);
    add_end(joint.node_b, joint.arms.b, &Pivot::on_b);
  }
  return fastest;
}

double joint_substep_limit(Island& island) {
  if (island.joints.empty()) return kInfinity;
  const auto radian_at = [](double rate_squared) { return rate_squared > 0 ? 1 / std::sqrt(rate_squared) : kInfinity; };
  const double ringing = ringing_rate_squared(island);
  // Rows that are turned ahead damp the ringing, and are stable for a shorter substep, by the root of 2.
  if (island.model->scene.solver.integrator == Integrator::kBackwardEuler) return radian_at(2 * ringing);
  // A steady load rings no more than it is disturbed, so that rate counts only where RK45 has just given up.
  const auto stands_in = [](const IslandJoint& joint) { return joint.state.articulation_wait > 0; };
  const double whirl = std::min(swing_rate_squared(island), spin_rate_squared(island));
  const double swing = std::max(whirl, std::ranges::any_of(island.joints, stands_in) ? ringing : 0);
  return std::min(radian_at(ringing), std::max(kFineSwing * radian_at(swing), kShortestShare * island.model->step));
}

// Every body is slow and held, so there is no need to look for impacts.
bool is_at_rest(const Island& island) {
  const auto is_held = [](const BodyState& body) { return body.support != Twist{}; };
  return island.nearly_still && island.time == island.start && island.kinematic_bodies.empty() &&
         std::ranges::all_of(island.bodies, is_held);
}

}  // namespace

ImpactPolicy impact_policy(const Island& island, int substeps_taken, bool is_discontinuity) {
  const bool is_timed = !is_crowded(island) && substeps_taken < kMostTimedImpacts;
  const bool takes_all = is_timed && is_finely_split(island) && (is_discontinuity || !is_at_rest(island));
  return {is_timed, takes_all ? ImpactKinds::kAll : ImpactKinds::kBouncing};
}

bool is_finely_split(const Island& island) {
  return !is_crowded(island) && (island.model->accuracy.splits_finely || island.needs_ccd);
}

double swing_rate_squared(const Island& island) {
  TypicalRate swing;
  for (const IslandJoint& joint : island.joints) {
    if (joint.state.broken) continue;
    for (std::uint32_t k = joint.first; k < joint.first + joint.count; ++k) {
      const JointBlock& block = island.joint_blocks[k];
      const bool holds = block.locks_across || block.along == RowLaw::kLock || island.joint_forces[k].x != 0;
      if (holds && !block.is_turn) swing.add(length(block.bend) / (2 * joint.lever));
    }
  }
  return swing.squared();
}

double spin_rate_squared(const Island& island) {
  TypicalRate spin;
  for (const BodyState& body : island.bodies) spin.add(length_squared(body.expected.angular));
  return spin.squared();
}

double turn_rate_of(const RigidModel& model, BodyId body, const Pose& pose, const Twist& velocity) {
  const Collider& collider = *model.bodies[body].collider;
  return collider.symmetry == Symmetry::kAsymmetric ? length(velocity.angular)
                                                    : place(collider, pose, velocity).turn_rate;
}

double longest_substep(Island& island, ContactStepper& stepper) {
  if (island.pairs.empty() && island.joints.empty()) return kInfinity;
  const double turn = is_finely_split(island) ? kTimedTurn : kUntimedTurn;
  double fastest = parallel_max(island.size(), kCheapLoopChunk, 0, [&](std::size_t n) {
    const BodyState& body = island.bodies[n];
    double rate = turn_rate_of(*island.model, island.ids[n], body.motion.pose, body.expected);
    const Collider& collider = *island.model->bodies[island.ids[n]].collider;
    // Nor may a thin body fall by more than a twentieth of itself in a substep.
    if (island.needs_ccd)
      rate = std::max(rate, turn * std::sqrt(10 * island.model->typical_acceleration / collider.thickness));
    return rate;
  });
  for (const IslandJoint& joint : island.joints) {
    for (const std::uint32_t node : {joint.node_a, joint.node_b}) {
      if (node != kNone && !joint.state.broken)
        fastest = std::max(fastest, length(island.bodies[node].expected.angular));
    }
  }
  for (const KinematicBody& kinematic : island.kinematic_bodies)
    fastest = std::max(fastest, kinematic.placement.turn_rate);
  return std::min({fastest > 0 ? turn / fastest : kInfinity, stepper.spring_substep_limit(island),
                   joint_substep_limit(island), rim_substep_limit(island)});
}

double next_discontinuity(const Island& island, double after) {
  const RigidModel& model = *island.model;
  double next = kInfinity;
  for (const KinematicBody& kinematic : island.kinematic_bodies)
    next = std::min(next, next_key_time(model.scene.bodies[kinematic.body], after));
  for (const IslandJoint& joint : island.joints) {
    const BodyId end = joint.fixed_body();
    if (end != kNone) next = std::min(next, next_key_time(model.scene.bodies[end], after));
  }
  if (!model.free_motion.anything_changes(after, island.end)) return next;
  for (std::size_t n = 0; n < island.size(); ++n) {
    next = std::min(next, model.free_motion.next_change(island.ids[n], after, island.path_bounds(n)));
  }
  return next;
}

double choose_substep(Island& island, ContactStepper& stepper, double stop, ImpactKinds kinds, int substeps_taken) {
  const double affordable = std::max(1, kMostSubsteps - substeps_taken);
  const double wanted = std::ceil((stop - island.time) / longest_substep(island, stepper));
  if (wanted > affordable) island.log.too_fast = island.ids[0];
  const double dt = (stop - island.time) / std::clamp(wanted, 1.0, affordable);

  const double ccd_limit = island.needs_ccd && kinds != ImpactKinds::kAll ? ccd_substep_limit(island) : dt;
  if (!(ccd_limit < dt)) return dt;
  if (substeps_taken < kMostSubsteps / 2) return ccd_limit;
  island.log.too_fast = island.ids[0];
  return dt;
}

}  // namespace kiln
