#include "core/rigid/island/nudges.h"

namespace kiln {

double next_nudge(const Island& island, double after) {
  for (const Nudge& nudge : island.nudges) {
    if (nudge.time > after && nudge.time < island.end && island.node_of(nudge.body) != kNone) return nudge.time;
  }
  return kInfinity;
}

bool apply_nudges(Island& island, double after, double until) {
  bool any = false;
  for (const Nudge& nudge : island.nudges) {
    const std::uint32_t node = nudge.time > after && nudge.time <= until ? island.node_of(nudge.body) : kNone;
    if (node == kNone) continue;
    any = true;
    const IslandCluster* cluster = island.cluster_at(node);
    for (const std::uint32_t n : cluster != nullptr ? std::span(cluster->nodes) : std::span(&node, 1)) {
      BodyState& body = island.bodies[n];
      const Vec3 arm = body.motion.pose.position - island.bodies[node].motion.pose.position;
      const Twist change{nudge.change.at(arm), nudge.change.angular};
      body.motion.velocity = body.motion.velocity + change;
      body.expected = body.expected + change;
    }
  }
  return any;
}

}  // namespace kiln
