#include "core/rigid/island/articulated_step.h"

#include <utility>

#include "core/rigid/drives/strain.h"
#include "core/rigid/island/joint_loads.h"
#include "core/rigid/island/joint_targets.h"
#include "core/rigid/island/substep_size.h"

namespace kiln {
namespace {

// The fewer bodies turn, the plainer an error is to see, and the less it costs to avoid. So the angle that is left to
// kicks is in proportion to their number: kFineSwing for kManyTurning, which is chosen as a ragdoll, and at most what
// four substeps can follow. A body at a hundredth of that angle is idle.
constexpr double kManyTurning = 12, kIdleShare = 1e-4;

// A step of RK45 factorises the joints seven times, and a kick once. So unless the scene asks for a tolerance, draft
// keeps to kicks while they follow the swings, spins and springs finely.
bool kicks_will_do(const Island& island) {
  const SolverSettings& solver = island.model->scene.solver;
  if (solver.quality != Quality::kDraft || solver.integration_tolerance) return false;
  // The velocities that a scene gives need not meet its joints, and then say nothing of the swing.
  if (std::ranges::any_of(island.bodies, &BodyState::just_placed)) return false;
  const double fine = square(kFineSwing / island.model->step);
  const auto turns = [&](const BodyState& body) { return length_squared(body.expected.angular) > kIdleShare * fine; };
  const auto turning = static_cast<double>(std::ranges::count_if(island.bodies, turns));
  const double most = fine * square(std::clamp(turning, 1.0, 4 * kManyTurning) / kManyTurning);
  const auto rings_fast = [&](const IslandJoint& joint) {
    return joint.traits.has_freedoms && joint.traits.pivot == nullptr && spring_rate_squared(island, joint) > most;
  };
  return swing_rate_squared(island) <= most && spin_rate_squared(island) <= most &&
         std::ranges::none_of(island.joints, rings_fast);
}

}  // namespace

bool ArticulatedStepper::suits(const Island& island) {
  const auto intact = [](const IslandJoint& joint) { return !joint.state.broken; };
  const auto unfit = [&](const IslandJoint& joint) {
    return !joint.state.broken &&
           (joint.state.articulation_wait > 0 || joint.state.keyed_end.is_on() || carrier_of(island, joint) != kNone);
  };
  const auto touches = [](const IslandPair& pair) { return pair.contact_count > 0; };
  return island.model->scene.solver.integrator == Integrator::kRk45 && island.clusters.empty() &&
         std::ranges::any_of(island.joints, intact) && std::ranges::none_of(island.pairs, touches) &&
         std::ranges::none_of(island.joints, unfit) && !kicks_will_do(island);
}

bool ArticulatedStepper::advance(Island& island, double dt) {
  const RigidModel& model = *island.model;
  motions_.resize(island.size());
  means_.resize(island.size());
  for (std::size_t n = 0; n < island.size(); ++n) motions_[n] = island.bodies[n].motion;
  joints_.clear();
  for (IslandJoint& joint : island.joints) {
    if (joint.state.broken) continue;
    joints_.push_back({joint.index, joint.node_a, joint.node_b, &joint.state.memory,
                       std::span(island.joint_forces).subspan(joint.first, joint.count)});
  }
  if (!articulation_.advance(model.scene, model.inertias, model.free_motion, model.joint_rows, {island.ids, motions_},
                             joints_, island.time, dt)) {
    constexpr int kStepsBeforeRetry = 6;
    for (IslandJoint& joint : island.joints) joint.state.articulation_wait = kStepsBeforeRetry;
    return false;
  }

  island.was_articulated = true;

  // The forces are those of the end, along rows that have turned with the bodies since the start.
  const double start = std::exchange(island.time, island.time + dt);
  for (std::size_t n = 0; n < island.size(); ++n) {
    BodyState& body = island.bodies[n];
    means_[n] = (body.motion.velocity + motions_[n].velocity) * 0.5;
    body.motion = motions_[n];
    body.expected = body.motion.velocity;
    body.support = {};
    body.lag = 0;
  }
  const auto needs_rows = [](const IslandJoint& joint) { return joint.traits.pivot == nullptr || joint.can_break(); };
  if (island.time < island.end || has_drive(island) || std::ranges::any_of(island.joints, needs_rows))
    make_joint_rows(island, island.time - model.instant(), Side::kBefore);
  for (IslandJoint& joint : island.joints) {
    if (joint.state.broken) continue;
    InlineVector<Vec3, kMaxJointBlocks> impulses;
    for (std::uint32_t k = 0; k < joint.count; ++k) impulses.push_back(island.joint_forces[joint.first + k] * dt);
    if (bear_load(island, joint, {impulses.begin(), impulses.end()}, dt, start == 0)) break_joint(island, joint);
  }
  return true;
}

}  // namespace kiln
