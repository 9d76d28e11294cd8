#include "core/rigid/contact/ccd_pairs.h"

namespace kiln {
namespace {

// Of a body's radius. Stopping the tip of a rod this much short turns the rod by about as many radians, which is chosen
// to lie between the turns that substep_size.cpp allows.
constexpr double kLeastDeflection = 0.2;

const Collider& collider_of(const Island& island, BodyId body) { return *island.model->bodies[body].collider; }

// Triangles push from neither side once they are passed. A plane's depth is infinite.
double depth_to_middle(const Collider& collider) { return collider.has_triangles ? 0 : collider.thickness / 2; }

double recoverable_depth(const Island& island, const IslandPair& pair) {
  return depth_to_middle(collider_of(island, pair.a)) + depth_to_middle(collider_of(island, pair.b));
}

}  // namespace

bool has_ccd_pair(const Island& island) {
  if (island.pairs.empty()) return false;
  const RigidModel& model = *island.model;
  double speed = parallel_max(island.size(), kCheapLoopChunk, 0, [&](std::size_t n) {
    return surface_speed(model, island.ids[n], island.bodies[n].expected);
  });
  for (const KinematicBody& kinematic : island.kinematic_bodies)
    speed = std::max(speed, surface_speed(model, kinematic.body, kinematic.placement.velocity));
  const double travel = speed * model.step + model.sag();
  const auto is_thin = [&](std::size_t n) { return travel > depth_to_middle(collider_of(island, island.ids[n])); };
  return parallel_any(island.size(), kCheapLoopChunk, is_thin) &&
         any_pair(island, [&](const IslandPair& pair) { return travel > recoverable_depth(island, pair); });
}

double ccd_substep_limit(const Island& island) {
  const auto radius = [&](std::uint32_t node) {
    return node == kNone ? kInfinity : collider_of(island, island.ids[node]).radius;
  };
  return parallel_min(island.pairs.size(), kCheapLoopChunk, kInfinity, [&](std::size_t p) {
    const IslandPair& pair = island.pairs[p];
    const double allowed = std::max(recoverable_depth(island, pair),
                                    kLeastDeflection * std::min(radius(pair.node_a), radius(pair.node_b)));
    double soonest = kInfinity;
    for (const Contact& contact : pair.contacts()) {
      const double closing = -dot(contact.normal, expected_velocity(island, pair, contact));
      if (closing > 0) soonest = std::min(soonest, (std::max(0.0, contact.gap) + allowed) / closing);
    }
    return soonest;
  });
}

}  // namespace kiln
