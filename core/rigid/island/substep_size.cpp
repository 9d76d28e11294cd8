#include "core/rigid/island/substep_size.h"

#include "core/base/cpu_clones.h"
#include "core/rigid/contact/ccd_pairs.h"
#include "core/rigid/contact/rim_precession.h"
#include "core/rigid/glue/bond_cues.h"
#include "core/rigid/island/activity.h"
#include "core/rigid/island/nudges.h"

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
KILN_HOT double ringing_rate_squared(Island& island) {
  std::vector<double>& rates_squared = island.swing_rates;
  rates_squared.assign(island.size(), 0);
  double fastest = 0;
  for (const IslandJoint& joint : island.joints) {
    if (joint.traits.is_fixed) continue;
    const Pivot* pivot = joint.traits.pivot;
    const auto add_end = [&](std::uint32_t node, const Vec3& arm, Vec3 Pivot::*mount) {
      if (node == kNone) return;
      // About the axis across the arm that turns most easily.
      const Vec3 own = pivot != nullptr ? pivot->*mount : unrotate(island.bodies[node].motion.pose.rotation, arm);
      if (own == Vec3{}) return;
      const Vec3& root = island.model->bodies[island.ids[node]].inverse_root_moments;
      const double whole = length_squared(own);
      const double mobility = max_component(times(times(root, root), splat(whole) - times(own, own))) / whole;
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

// Pieces that break out fit their hole exactly, so what slides far along a glued piece in one substep jams beside it.
double glue_substep_limit(const Island& island) {
  // Both are chosen, as a trade between the overlap in rubble and its time.
  constexpr double kFarthestSlide = 0.1;  // of the smaller body
  constexpr double kShortest = 2e-3;      // s
  if (island.clusters.empty() || island.model->step < kShortest) return kInfinity;
  const double rate = parallel_max(island.pairs.size(), kCheapLoopChunk, 0, [&](std::size_t p) {
    const IslandPair& pair = island.pairs[p];
    if (pair.fixed != nullptr ||
        (island.cluster_at(pair.node_a) == nullptr && island.cluster_at(pair.node_b) == nullptr))
      return 0.0;
    double fastest = 0;
    for (const Contact& contact : pair.contacts()) {
      const Vec3 velocity = expected_velocity(island, pair, contact);
      if (contact.is_loaded() || contact.gap + dot(contact.normal, velocity) * island.model->step < 0)
        fastest = std::max(fastest, length_squared(velocity));
    }
    return fastest / square(pair.state->scale.size);
  });
  return rate > 0 ? std::max(kShortest, kFarthestSlide / std::sqrt(rate)) : kInfinity;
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

double longest_substep(Island& island, ContactStepper& stepper) {
  if (island.pairs.empty() && island.joints.empty()) return kInfinity;
  const double turn = is_finely_split(island) ? kTimedTurn : kUntimedTurn;
  double fastest = parallel_max(island.size(), kCheapLoopChunk, 0, [&](std::size_t n) {
    const BodyState& body = island.bodies[n];
    const Collider& collider = *island.model->bodies[island.ids[n]].collider;
    double rate = turn_rate_of(collider, body.motion.pose.rotation, body.expected.angular);
    // Nor may a thin body fall by more than a twentieth of itself in a substep.
    if (island.needs_ccd)
      rate = std::max(rate, turn * std::sqrt(10 * island.model->typical_acceleration / collider.thickness));
    return rate;
  });
  const auto spin_squared = [&](std::uint32_t node) {
    return node == kNone ? 0 : length_squared(island.bodies[node].expected.angular);
  };
  double of_joints = 0;
  for (const IslandJoint& joint : island.joints) {
    if (!joint.state.broken) of_joints = std::max({of_joints, spin_squared(joint.node_a), spin_squared(joint.node_b)});
  }
  fastest = std::max(fastest, std::sqrt(of_joints));
  for (const KinematicBody& kinematic : island.kinematic_bodies)
    fastest = std::max(fastest, kinematic.placement.turn_rate);
  return std::min({fastest > 0 ? turn / fastest : kInfinity, stepper.spring_substep_limit(island),
                   joint_substep_limit(island), rim_substep_limit(island), glue_substep_limit(island)});
}

double next_discontinuity(const Island& island, double after) {
  const RigidModel& model = *island.model;
  double next = std::min(next_bond_cue(island, after), next_nudge(island, after));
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
