#include "core/rigid/island/activity.h"

#include "core/rigid/island/sleep.h"

namespace kiln {
namespace {

// Of the natural speed at a body's radius: that of a fall by 3% of it. What only settles into place, as a house of
// cards does, stays under this.
constexpr double kHardImpact = 0.25;

// Of the natural speed at its size, which is 2.2 m/s for half a metre.
constexpr double kSlowSpeed = 1e-3;

}  // namespace

void count_struck_bodies(Island& island) {
  using Counts = std::array<std::uint32_t, 2>;
  const auto add = [](Counts& total, const Counts& more) { total = {total[0] + more[0], total[1] + more[1]}; };
  const auto add_body = [&](Counts& total, std::size_t n) {
    const Activity& activity = island.bodies[n].activity;
    add(total, {is_recent(activity.struck_at, island.start), is_recent(activity.struck_hard_at, island.start)});
  };
  const Counts counts = parallel_fold(island.size(), kCheapLoopChunk, Counts{}, add_body, add);
  island.struck_bodies = counts[0];
  island.hard_struck_bodies = counts[1];
}

void note_struck(Island& island, std::uint32_t node, bool is_hard) {
  const auto mark = [&](double& when, std::uint32_t& count) {
    if (!is_recent(when, island.start)) ++count;
    when = island.start;
  };
  Activity& activity = island.bodies[node].activity;
  mark(activity.struck_at, island.struck_bodies);
  if (is_hard) mark(activity.struck_hard_at, island.hard_struck_bodies);
}

void note_impact(Island& island, const IslandPair& pair, double speed) {
  for (const std::uint32_t node : {island.rigid_body_of(pair.node_a), island.rigid_body_of(pair.node_b)}) {
    if (node == kNone) continue;
    // A heap goes on churning for as long as its impacts go on, however soft.
    const double radius = island.model->bodies[island.ids[node]].collider->radius;
    note_struck(island, node, is_churning(island) || speed > kHardImpact * island.model->natural_speed(radius));
  }
}

double resting_speed(const RigidModel& model, BodyId body) {
  return std::max(model.noise_speed(), kStillSpeed * model.natural_speed(model.bodies[body].collider->size));
}

bool is_slow(const RigidModel& model, BodyId body, double speed) {
  return square(speed) < square(kSlowSpeed) * model.typical_acceleration * model.bodies[body].collider->size;
}

}  // namespace kiln
