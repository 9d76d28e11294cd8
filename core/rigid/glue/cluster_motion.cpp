#include "core/rigid/glue/cluster_motion.h"

namespace kiln {
namespace {

// Of a piece's distance from the origin, and in radians: what rounding alone can put it out of place by.
constexpr double kPlaceRounding = 1e-13;

bool follows_keys(const RigidModel& model, BodyId anchor) { return !model.scene.bodies[anchor].keys.empty(); }

// Of a held cluster.
Motion carried_motion(const Island& island, const Cluster& shape, double time, Side side) {
  const RigidModel& model = *island.model;
  const BodyId anchor = shape.anchors()[0];
  if (!follows_keys(model, anchor)) return {shape.whole().inertia.frame, {}};
  const Motion own = model.motion_at(anchor, time, side);
  const Pose pose = carried_by(model, anchor, time, side) * shape.whole().inertia.frame;
  return {pose, moved_by(own.velocity, pose.position - own.pose.position)};
}

// The velocity that a held cluster has from this moment on, as for the island's kinematic bodies.
Twist coming_velocity(const Island& island, const Cluster& shape) {
  return carried_motion(island, shape, island.time + island.model->instant(), Side::kAfter).velocity;
}

Vec3 arm_of(const Island& island, std::uint32_t node, const Pose& whole) {
  return island.bodies[node].motion.pose.position - whole.position;
}

// The rigid motion, at the centre of mass, that has the momentum of twist_of(piece).
template <class TwistOf>
Twist rigid_part(const Island& island, const IslandCluster& cluster, const Pose& whole, const TwistOf& twist_of) {
  Wrench sum;
  for (std::size_t i = 0; i < cluster.nodes.size(); ++i) {
    const std::uint32_t node = cluster.nodes[i];
    const Quat& rotation = island.bodies[node].motion.pose.rotation;
    sum = sum + applied_at(times_inertia(island.model->inertias[island.ids[node]], rotation, twist_of(i)),
                           arm_of(island, node, whole));
  }
  return over_inertia(cluster.state.shape->whole().inertia, whole.rotation, sum);
}

void align_cluster(Island& island, const IslandCluster& cluster) {
  const Cluster& shape = *cluster.state.shape;
  Pose whole = cluster.is_held ? carried_motion(island, shape, island.time, Side::kAfter).pose
                               : whole_motion(island, cluster).pose;
  const auto misfit = [&](std::size_t i) {
    const Pose place = whole * shape.whole().pieces[i].frame, &pose = island.bodies[cluster.nodes[i]].motion.pose;
    const Quat turn = pose.rotation * conjugate(place.rotation);
    return Twist{pose.position - place.position, turn.vector() * (turn.w < 0 ? -2 : 2)};
  };
  bool fits = true;
  for (std::size_t i = 0; fits && i < shape.size(); ++i) {
    const Twist off = misfit(i);
    const double reach =
        max_component(abs(whole.position)) + max_component(abs(shape.whole().pieces[i].frame.position));
    fits =
        max_component(abs(off.linear)) <= kPlaceRounding * reach && max_component(abs(off.angular)) <= kPlaceRounding;
  }
  if (fits) return;
  if (!cluster.is_held) displace(whole, rigid_part(island, cluster, whole, misfit));
  for (std::size_t i = 0; i < shape.size(); ++i)
    island.bodies[cluster.nodes[i]].motion.pose = whole * shape.whole().pieces[i].frame;
}

}  // namespace

Motion whole_motion(const IslandCluster& cluster, const Motion& first_piece) {
  Pose pose = first_piece.pose * inverse(cluster.state.shape->whole().pieces[0].frame);
  pose.rotation = normalized(pose.rotation);
  return {pose, moved_by(first_piece.velocity, pose.position - first_piece.pose.position)};
}

Motion whole_motion(const Island& island, const IslandCluster& cluster) {
  return whole_motion(cluster, island.bodies[cluster.nodes[0]].motion);
}

Quat turn_since_placed(const Island& island, const IslandCluster& cluster) {
  return island.bodies[cluster.nodes[0]].motion.pose.rotation * conjugate(cluster.state.shape->placed(0).rotation);
}

Pose carried_by(const RigidModel& model, BodyId anchor, double time, Side side) {
  if (!follows_keys(model, anchor)) return {};
  return model.motion_at(anchor, time, side).pose *
         inverse(principal_pose(model.inertias[anchor], model.scene.bodies[anchor].pose));
}

void align_pieces(Island& island) {
  for (const IslandCluster& cluster : island.clusters) align_cluster(island, cluster);
}

void make_velocities_rigid(const Island& island, const IslandCluster& cluster, std::span<Twist> velocities) {
  if (!cluster.is_held) return make_changes_rigid(island, cluster, velocities);
  const Pose whole = whole_motion(island, cluster).pose;
  const Twist rigid = coming_velocity(island, *cluster.state.shape);
  for (const std::uint32_t node : cluster.nodes) velocities[node] = moved_by(rigid, arm_of(island, node, whole));
}

void make_changes_rigid(const Island& island, const IslandCluster& cluster, std::span<Twist> changes) {
  const Pose whole = whole_motion(island, cluster).pose;
  const auto change_of = [&](std::size_t i) { return changes[cluster.nodes[i]]; };
  const Twist rigid = cluster.is_held ? Twist{} : rigid_part(island, cluster, whole, change_of);
  for (const std::uint32_t node : cluster.nodes) changes[node] = moved_by(rigid, arm_of(island, node, whole));
}

void make_accelerations_rigid(const Island& island, const IslandCluster& cluster, double dt,
                              std::span<Twist> accelerations) {
  const Motion whole = whole_motion(island, cluster);
  const auto centripetal = [&](std::uint32_t node) {
    return Twist{cross(whole.velocity.angular, cross(whole.velocity.angular, arm_of(island, node, whole.pose))), {}};
  };
  Twist rigid;
  if (!cluster.is_held) {
    rigid = rigid_part(island, cluster, whole.pose,
                       [&](std::size_t i) { return accelerations[cluster.nodes[i]] - centripetal(cluster.nodes[i]); });
  } else if (const double between = dt - 2 * island.model->instant(); between > 0) {
    const Cluster& shape = *cluster.state.shape;
    const Motion later = carried_motion(island, shape, island.time + dt - island.model->instant(), Side::kBefore);
    rigid = (later.velocity - coming_velocity(island, shape)) * (1 / between);
  }
  for (const std::uint32_t node : cluster.nodes)
    accelerations[node] = moved_by(rigid, arm_of(island, node, whole.pose)) + centripetal(node);
}

void gather_from_pieces(const Island& island, std::size_t first, std::size_t last, std::span<Motion> motions,
                        std::span<const Composite*> composites) {
  for (std::size_t n = first; n < last; ++n) {
    const IslandCluster* cluster = island.cluster_at(n);
    composites[n] = cluster != nullptr ? &cluster->state.shape->whole() : nullptr;
    if (cluster != nullptr && cluster->nodes[0] == n) motions[n] = whole_motion(*cluster, motions[n]);
  }
}

void spread_to_pieces(const Island& island, const IslandCluster& cluster, double dt, std::span<const Twist> shifts,
                      std::span<Motion> motions) {
  const Cluster& shape = *cluster.state.shape;
  if (cluster.is_held && !follows_keys(*island.model, shape.anchors()[0])) {
    for (const std::uint32_t node : cluster.nodes) motions[node] = {island.bodies[node].motion.pose, {}};
    return;
  }
  const std::uint32_t first = cluster.nodes[0];
  Motion whole = cluster.is_held ? carried_motion(island, shape, island.time + dt, Side::kBefore) : motions[first];
  if (!cluster.is_held && shifts[first] != Twist{})
    displace(whole.pose, whole_motion(cluster, {island.bodies[first].motion.pose, shifts[first]}).velocity);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const Pose& frame = shape.whole().pieces[i].frame;
    const Vec3 arm = rotate(whole.pose.rotation, frame.position);
    motions[cluster.nodes[i]] = {{whole.pose.position + arm, whole.pose.rotation * frame.rotation},
                                 moved_by(whole.velocity, arm)};
  }
}

}  // namespace kiln
