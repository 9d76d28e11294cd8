#include "core/rigid/island/articulated_step.h"

#include <utility>

#include "core/rigid/island/joint_loads.h"
#include "core/rigid/island/joint_targets.h"

namespace kiln {
namespace {

// A step of RK45 factorises the joints seven times, and a kick once. Draft pays for that only up to this many bodies,
// unless the scene asks for a tolerance.
constexpr std::size_t kLargestArticulatedDraft = 8;

}  // namespace

bool ArticulatedStepper::suits(const Island& island) {
  const auto intact = [](const IslandJoint& joint) { return !joint.state.broken; };
  const auto unfit = [](const IslandJoint& joint) { return !joint.state.broken && joint.state.articulation_wait > 0; };
  const auto touches = [](const IslandPair& pair) { return pair.contact_count > 0; };
  const SolverSettings& solver = island.model->scene.solver;
  const bool is_too_costly =
      solver.quality == Quality::kDraft && !solver.integration_tolerance && island.size() > kLargestArticulatedDraft;
  return solver.integrator == Integrator::kRk45 && island.clusters.empty() && !is_too_costly &&
         std::ranges::any_of(island.joints, intact) && std::ranges::none_of(island.joints, unfit) &&
         std::ranges::none_of(island.pairs, touches);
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
