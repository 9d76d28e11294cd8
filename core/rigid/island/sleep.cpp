#include "core/rigid/island/sleep.h"

#include "core/rigid/glue/bond_cues.h"

namespace kiln {
namespace {

// These are chosen, as a trade between sleeping soon and stopping what should still move.
constexpr double kSecondsBeforeSleep = 0.25;
constexpr double kFallsBeforeSleep = 0.5;  // of sqrt(size / g), for bodies so large that this is the longer

bool is_moving(const RigidModel& model, BodyId body, double from, double to) {
  const BodyDescription& description = model.scene.bodies[body];
  return moves_during(description, from, to) || deforms_during(model.scene.shapes[description.shape], from, to);
}

bool is_driven(const Island& island) {
  if (!island.loads.empty() || !island.reactions.empty() || has_loosening_chunk(island)) return true;
  const RigidModel& model = *island.model;
  const auto moves = [&](BodyId body) {
    return island.node_of(body) == kNone && is_moving(model, body, island.start, island.end);
  };
  if (std::ranges::any_of(island.kinematic_bodies,
                          [&](const KinematicBody& kinematic) { return moves(kinematic.body); }))
    return true;
  for (const IslandJoint& joint : island.joints) {
    if (joint.state.broken) continue;
    if (model.joint_rows.drives(joint.index, island.start, island.end)) return true;
    const BodyId end = joint.fixed_body();
    if (end != kNone && moves(end)) return true;
  }
  const bool forces_change = model.free_motion.anything_changes(island.start, island.end);
  for (std::size_t n = 0; n < island.size(); ++n) {
    const std::span<const BodyId> partners = model.free_motion.sprung_to(island.ids[n]);
    if (std::ranges::any_of(partners, moves)) return true;
    if (forces_change &&
        model.free_motion.disturbs(island.ids[n], island.bodies[n].motion.pose, island.start, island.end))
      return true;
  }
  return false;
}

// Something outside the island bears on it. What nothing holds keeps even the slowest drift.
bool is_held(const Island& island) {
  const auto anchors = [](const IslandPair& pair) { return pair.fixed != nullptr && pair.set->loaded; };
  const auto hangs = [](const IslandJoint& joint) {
    return !joint.state.broken && (joint.node_a == kNone || joint.node_b == kNone);
  };
  return std::ranges::any_of(island.clusters, &IslandCluster::is_held) || std::ranges::any_of(island.pairs, anchors) ||
         std::ranges::any_of(island.joints, hangs) || !island.feels_only_gravity(island.end + island.model->instant());
}

// Motion that is far faster than the error which the solver is still leaving is the bodies' own. It counts, unless it
// is so slow for their size that an earlier error may have set it going.
bool is_only_noise(const Island& island, std::span<const double> travelled, double speed) {
  constexpr double kResiduals = 1e3;  // chosen to lie above the sway of a tall stack, where an iteration shows little
  const RigidModel& model = *island.model;
  const double fastest = *std::ranges::max_element(travelled) / (island.end - island.start);
  if (fastest >= model.noise_speed()) return false;
  return speed < model.accuracy.tolerance || fastest < kResiduals * island.log.residual.value * model.gravity_speed();
}

// A large body takes long to gather speed, as at the end of a swing.
bool has_waited(const Island& island, double still_for) {
  const RigidModel& model = *island.model;
  const auto is_due = [&](BodyId body) {
    return square(still_for / kFallsBeforeSleep) * model.typical_acceleration >= model.bodies[body].collider->size;
  };
  return still_for >= kSecondsBeforeSleep && std::ranges::all_of(island.ids, is_due);
}

}  // namespace

Stillness stillness_of(const Island& island) {
  const auto lower = [](Stillness& least, const Stillness& own) {
    least.still_for = std::min(least.still_for, own.still_for);
  };
  return parallel_fold(
      island.size(), kCheapLoopChunk, island.bodies[0].stillness,
      [&](Stillness& least, std::size_t n) { lower(least, island.bodies[n].stillness); }, lower);
}

void update_rest(Island& island, std::span<const double> travelled) {
  const RigidModel& model = *island.model;
  const double dt = island.end - island.start;
  double speed = parallel_max(island.size(), kCheapLoopChunk, 0, [&](std::size_t n) {
    return square(travelled[n]) / model.bodies[island.ids[n]].collider->size;
  });
  speed = std::sqrt(speed / model.typical_acceleration) / dt;

  const bool is_still = (speed < kStillSpeed || is_only_noise(island, travelled, speed)) && !is_driven(island);
  const Stillness now{is_still ? island.stillness.still_for + dt : 0};
  const bool sleeps = model.scene.sleep_enabled && has_waited(island, now.still_for) && (speed == 0 || is_held(island));
  parallel_for(island.size(), kCheapLoopChunk, [&](std::size_t n) { island.bodies[n].stillness = now; });
  for (std::size_t n = 0; sleeps && n < island.size(); ++n) {
    BodyState& body = island.bodies[n];
    body = {.motion = {body.motion.pose, {}}, .support = body.support, .role = Role::kAsleep, .just_placed = false};
    island.log.events.push_back({EventKind::kSleep, island.end, island.ids[n]});
  }
}

}  // namespace kiln
