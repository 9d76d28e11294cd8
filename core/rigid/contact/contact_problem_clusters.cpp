// What makes the pieces of a cluster one node of the solver, or none if it is held. Callers go on speaking of pieces.
#include "core/rigid/contact/contact_problem.h"
#include "core/rigid/glue/cluster_motion.h"
#include "core/rigid/island/activity.h"

namespace kiln {

double rubble_overlap_limit(const Island& island) {
  if (island.clusters.empty() || island.pairs.empty() || !is_churning(island)) return kInfinity;
  double sum = 0;
  for (const IslandPair& pair : island.pairs) sum += pair.overlap_limit;
  return sum / static_cast<double>(island.pairs.size());
}

void ContactProblem::prepare_cluster(std::size_t node, const IslandCluster& cluster) {
  const BodyInertia& inertia = cluster.state.shape->whole().inertia;
  const Pose pose = whole_motion(*island_, cluster).pose;
  const Mat3 axes = to_matrix(pose.rotation);
  const Vec3& moments = inertia.moments;
  nodes_[node].inverse_root_mass = 1 / std::sqrt(inertia.mass);
  problem_.nodes[node] = {{axes.x / std::sqrt(moments.x), axes.y / std::sqrt(moments.y), axes.z / std::sqrt(moments.z)},
                          pose.position};
}

const Vec3& ContactProblem::moments_of(std::uint32_t island_node) const {
  const IslandCluster* cluster = island_->cluster_at(island_node);
  return cluster != nullptr ? cluster->state.shape->whole().inertia.moments
                            : island_->model->inertias[island_->ids[island_node]].moments;
}

Vec3 ContactProblem::offset_of(std::uint32_t island_node) const {
  const IslandCluster* cluster = island_->cluster_at(island_node);
  if (cluster == nullptr || cluster->is_held) return {};
  return island_->bodies[island_node].motion.pose.position - problem_.nodes[node_for(island_node)].position;
}

Twist ContactProblem::node_velocity(std::uint32_t node, std::span<const Twist> velocities) const {
  const std::uint32_t first = nodes_[node].island_node;
  return island_->cluster_at(first) == nullptr ? velocities[first] : moved_by(velocities[first], -offset_of(first));
}

void ContactProblem::shift_arms(const IslandPair& pair, const Group& group) {
  const Vec3 offset_a = offset_of(pair.node_a), offset_b = offset_of(pair.node_b);
  for (ContactPoint& point : problem_.points.subspan(group.first, group.contact_count())) {
    point.arm_a += offset_a;
    point.arm_b += offset_b;
  }
  std::fill_n(own_biases_.begin() + group.first, group.count, Vec3{});
}

JointBlock ContactProblem::shifted(const IslandJoint& joint, JointBlock rows) const {
  const Vec3 offset_a = offset_of(joint.node_a), offset_b = offset_of(joint.node_b);
  for (int k = 0; k < 3; ++k) {
    rows.angular_a.column(k) += cross(offset_a, rows.linear.column(k));
    rows.angular_b.column(k) += cross(offset_b, rows.linear.column(k));
  }
  return rows;
}

// A piece's velocity is not all its node's: an anchor may carry it, and its mean over a substep is that of an arc.
void ContactProblem::bias_by_own_motion(std::span<const Twist> velocities) {
  const Island& island = *island_;
  const auto own_motion = [&](std::uint32_t island_node) {
    if (island.cluster_at(island_node) == nullptr) return Twist{};
    const std::uint32_t node = node_for(island_node);
    return node == kNone ? velocities[island_node]
                         : velocities[island_node] - moved_by(node_velocity(node, velocities), offset_of(island_node));
  };
  const auto replace = [&](std::uint32_t block, Vec3& bias, const Vec3& own) {
    bias += own - own_biases_[block];
    own_biases_[block] = own;
  };
  for_groups(island, [&](const IslandPair& pair, const Group& group) {
    if (!is_glued(pair)) return;
    const Twist a = own_motion(pair.node_a), b = own_motion(pair.node_b);
    std::uint32_t block = group.first;
    for (const Contact& contact : pair.contacts()) {
      replace(block, problem_.points[block].bias, b.at(contact.arm_b) - a.at(contact.arm_a));
      ++block;
    }
    if (group.kind == GroupKind::kResistedContacts)
      replace(block, problem_.last_block(group).bias, transposed_times(resisted_turns(pair), b.angular - a.angular));
  });
  for (std::size_t i = 0; i < joint_of_.size(); ++i) {
    const IslandJoint& joint = island.joints[joint_of_[i]];
    if (!is_glued(joint)) continue;
    const Twist a = own_motion(joint.node_a), b = own_motion(joint.node_b);
    for (std::uint32_t k = 0; k < joint.count; ++k) {
      const JointBlock& rows = island.joint_blocks[joint.first + k];
      const Group& group = problem_.groups[joint_groups_[i] + k];
      Vec3 speed = transposed_times(rows.linear, b.linear - a.linear) + transposed_times(rows.angular_b, b.angular) -
                   transposed_times(rows.angular_a, a.angular);
      if (group.link.radius == 0) speed.y = speed.z = 0;
      replace(group.first, problem_.blocks[group.first].bias, speed * (rows.is_turn ? joint.lever : 1));
    }
  }
}

void ContactProblem::keep_share(double share) {
  for (ContactPoint& point : problem_.points) point.impulse *= share;
  for (std::size_t g = pair_of_.size(); g < group_count_; ++g)
    problem_.blocks[problem_.groups[g].first].impulse *= share;
}

}  // namespace kiln
