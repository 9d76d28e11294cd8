#include "core/rigid/island/sleep.h"

namespace kiln {
namespace {

// These are all chosen, as a trade between sleeping soon and stopping what should still move. The speeds are shares of
// a body's natural speed, which is 2.2 m/s for half a metre.
constexpr double kCalmSpeed = 0.03;
constexpr double kStillSpeed = 1e-6;

constexpr double kSecondsBeforeDamping = 1;
constexpr double kSecondsBeforeSleep = 0.25;
constexpr double kDampingRate = 6;  // 1/s

// A heap is quiet if no more than one in so many of its bodies is restless.
constexpr std::size_t kHeapForEachRestless = 8, kMostRestless = 256;

bool is_moving(const RigidModel& model, BodyId body, double from, double to) {
  const BodyDescription& description = model.scene.bodies[body];
  return moves_during(description, from, to) || deforms_during(model.scene.shapes[description.shape], from, to);
}

bool is_driven(const Island& island) {
  if (!island.loads.empty() || !island.reactions.empty()) return true;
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

bool is_only_noise(const RigidModel& model, std::span<const double> travelled, double dt) {
  return *std::ranges::max_element(travelled) < model.noise_speed() * dt;
}

bool has_joint(const Island& island, std::uint32_t node) {
  return std::ranges::any_of(island.joints, [&](const IslandJoint& joint) {
    return !joint.state.broken && (joint.node_a == node || joint.node_b == node);
  });
}

void forget_pinches(Island& island) {
  parallel_for(island.size(), kCheapLoopChunk, [&](std::size_t n) { island.bodies[n].pinched_for = 0; });
}

// A point has no area, so nothing slows a block that is caught between two and spins or swings about them. This looks
// for such blocks once nearly all of a heap is calm. One that is calm itself may be at the end of a swing.
void time_pinched_bodies(Island& island, std::span<const double> travelled, double dt) {
  const RigidModel& model = *island.model;
  const auto collider = [&](std::size_t n) -> const Collider& { return *model.bodies[island.ids[n]].collider; };
  const double calm_travel_squared = square(kCalmSpeed * dt) * model.typical_acceleration;
  const auto is_restless = [&](std::size_t n) { return square(travelled[n]) > calm_travel_squared * collider(n).size; };
  struct Hold {
    std::uint32_t node = 0, pairs = 0, points = 0;
  };
  InlineVector<Hold, kMostRestless> holds;
  for (std::uint32_t n = 0; n < island.size(); ++n) {
    if (!is_restless(n)) continue;
    if (holds.full() || kHeapForEachRestless * (holds.size() + 1) > island.size()) return forget_pinches(island);
    holds.push_back({n});
  }
  if (holds.empty()) return;
  if (is_driven(island)) return forget_pinches(island);
  for (const IslandPair& pair : island.pairs) {
    for (const std::uint32_t node : {pair.node_a, pair.node_b}) {
      if (node == kNone || !is_restless(node) || !pair.set->loaded) continue;
      Hold& hold = *std::ranges::lower_bound(holds, node, {}, &Hold::node);
      ++hold.pairs;
      hold.points += std::ranges::count_if(pair.contacts(), &Contact::is_loaded);
    }
  }
  for (const auto& [node, pairs, points] : holds) {
    const bool is_block = collider(node).is_one_piece() && !collider(node).has_curves && !has_joint(island, node);
    double& pinched_for = island.bodies[node].pinched_for;
    pinched_for = is_block && pairs == 2 && points == 2 ? pinched_for + dt : 0;
  }
}

}  // namespace

Stillness stillness_of(const Island& island) {
  const auto lower = [](Stillness& least, const Stillness& own) {
    least = {std::min(least.calm_for, own.calm_for), std::min(least.still_for, own.still_for),
             std::max(least.peak_speed, own.peak_speed), std::max(least.speed, own.speed), least.fading && own.fading};
  };
  return parallel_fold(
      island.size(), kCheapLoopChunk, island.bodies[0].stillness,
      [&](Stillness& least, std::size_t n) { lower(least, island.bodies[n].stillness); }, lower);
}

void damp_rocking(Island& island) {
  if (!island.model->scene.sleep_enabled) return;
  const bool is_calm = island.stillness.calm_for >= kSecondsBeforeDamping && island.stillness.fading &&
                       std::ranges::any_of(island.pairs, &IslandPair::loaded);
  const double kept = 1 / (1 + kDampingRate * (island.end - island.start));
  parallel_for(island.size(), kCheapLoopChunk, [&](std::size_t n) {
    BodyState& body = island.bodies[n];
    if ((is_calm || body.pinched_for >= kSecondsBeforeDamping) && body.support != Twist{})
      body.motion.velocity.angular *= kept;
  });
}

void update_rest(Island& island, std::span<const double> travelled) {
  const RigidModel& model = *island.model;
  const double dt = island.end - island.start;
  double speed = parallel_max(island.size(), kCheapLoopChunk, 0, [&](std::size_t n) {
    return square(travelled[n]) / model.bodies[island.ids[n]].collider->size;
  });
  speed = std::sqrt(speed / model.typical_acceleration) / dt;
  if (model.scene.sleep_enabled && speed >= kCalmSpeed) time_pinched_bodies(island, travelled, dt);

  Stillness now;
  now.speed = speed;
  if (speed < kCalmSpeed && !is_driven(island)) {
    const Stillness& before = island.stillness;
    now.calm_for = before.calm_for + dt;
    now.still_for = speed < kStillSpeed || is_only_noise(model, travelled, dt) ? before.still_for + dt : 0;
    now.fading = speed <= before.peak_speed * (1 + 1e-9);
    now.peak_speed = std::max(before.peak_speed, speed);
  }
  const bool sleeps =
      model.scene.sleep_enabled && now.still_for >= kSecondsBeforeSleep && (speed == 0 || is_held(island));
  parallel_for(island.size(), kCheapLoopChunk, [&](std::size_t n) { island.bodies[n].stillness = now; });
  for (std::size_t n = 0; sleeps && n < island.size(); ++n) {
    BodyState& body = island.bodies[n];
    body = {.motion = {body.motion.pose, {}}, .support = body.support, .role = Role::kAsleep, .just_placed = false};
    island.log.events.push_back({EventKind::kSleep, island.end, island.ids[n]});
  }
}

}  // namespace kiln
