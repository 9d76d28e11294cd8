#include "core/rigid/contact/contact_problem.h"

#include <utility>

#include "core/base/cpu_clones.h"
#include "core/rigid/island/activity.h"

namespace kiln {
namespace {

// Rolling and spinning are told apart by the normal of the pair's most loaded contact.
Mat3 resisting_frame(const IslandPair& pair) {
  const auto rank = [](const Contact& contact) { return std::pair(dot(contact.force, contact.normal), -contact.gap); };
  return frame_about(std::ranges::max_element(pair.contacts(), {}, rank)->normal);
}

}  // namespace

std::uint32_t ContactProblem::blocks_of(const IslandPair& pair) const {
  return pair.contact_count + (pair.resistance.any() && resist_for_ > 0 ? 1 : 0);
}

Group ContactProblem::group_of(const IslandPair& pair, std::uint32_t node_a, std::uint32_t node_b,
                               const Tally& before) const {
  const bool resists = blocks_of(pair) > pair.contact_count;
  Group group{node_a, node_b, before.blocks, blocks_of(pair), scale_of(node_a), scale_of(node_b)};
  if (!resists) return group;
  group.kind = GroupKind::kResistedContacts;
  group.spinning = pair.resistance.spinning / pair.state->scale.size;
  group.resistance = before.blocks - before.contacts;
  return group;
}

// Each chunk of pairs is counted first, so that all can then be written at once.
void ContactProblem::add_all_pairs(const Island& island) {
  const std::span<const IslandPair> pairs = island.pairs;
  tallies_.assign(chunk_count(pairs.size(), kCheapLoopChunk), {});
  parallel_chunks(pairs.size(), kCheapLoopChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    Tally own;
    for (const IslandPair& pair : pairs.subspan(begin, end - begin)) {
      if (pair.contact_count > 0) own.add({1, blocks_of(pair), pair.contact_count});
    }
    tallies_[chunk] = own;
  });
  Tally all;
  for (Tally& tally : tallies_) all.add(std::exchange(tally, all));
  problem_.groups.resize(all.groups);
  pair_of_.resize(all.groups);
  block_count_ = all.blocks;
  problem_.resistances.resize(all.blocks - all.contacts);
  parallel_chunks(pairs.size(), kCheapLoopChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    Tally next = tallies_[chunk];
    for (std::size_t p = begin; p < end; ++p) {
      if (pairs[p].contact_count == 0) continue;
      pair_of_[next.groups] = p;
      problem_.groups[next.groups] = group_of(pairs[p], node_for(pairs[p].node_a), node_for(pairs[p].node_b), next);
      next.add({1, blocks_of(pairs[p]), pairs[p].contact_count});
    }
  });
}

KILN_HOT void ContactProblem::prepare_nodes(const Island& island) {
  problem_.nodes.resize(nodes_.size());
  parallel_for(nodes_.size(), 2 * kIslandChunk, [&](std::size_t n) {
    Member& node = nodes_[n];
    if (const IslandCluster* cluster = island.cluster_at(node.island_node)) return prepare_cluster(n, *cluster);
    const Pose& pose = island.bodies[node.island_node].motion.pose;
    const BodyModel& body = island.model->bodies[island.ids[node.island_node]];
    const Mat3 axes = to_matrix(pose.rotation);
    const Vec3& root = body.inverse_root_moments;
    node.inverse_root_mass = body.inverse_root_mass;
    problem_.nodes[n] = {{axes.x * root.x, axes.y * root.y, axes.z * root.z}, pose.position};
  });
  joint_of_.clear();
  joint_groups_.clear();
}

void ContactProblem::make_room() {
  group_count_ = problem_.groups.size();
  problem_.resize_points(joint_of_.empty() ? block_count_ : problem_.groups[joint_groups_[0]].first);
  problem_.resize_blocks(0);
  if (!joint_of_.empty()) problem_.resize_blocks(block_count_);
  if (!island_->clusters.empty()) own_biases_.resize(block_count_);
}

void ContactProblem::take_node(std::uint32_t island_node) {
  const std::uint32_t body = island_->rigid_body_of(island_node);
  if (body == kNone || local_node_[body] != kNone) return;
  local_node_[body] = nodes_.size();
  nodes_.push_back({body});
}

void ContactProblem::choose_all(const Island& island, double resist_for) {
  resist_for_ = resist_for;
  island_ = &island;
  has_islands_nodes_ = island.clusters.empty();
  if (has_islands_nodes_) {
    nodes_.resize(island.size());
    for (std::uint32_t n = 0; n < nodes_.size(); ++n) nodes_[n].island_node = n;
  } else {
    nodes_.clear();
    local_node_.assign(island.size(), kNone);
    for (std::uint32_t n = 0; n < island.size(); ++n) take_node(n);
  }
  prepare_nodes(island);
  add_all_pairs(island);
  for (std::uint32_t j = 0; j < island.joints.size(); ++j) {
    const IslandJoint& joint = island.joints[j];
    if (!joint.state.broken) add_joint(island, j, node_for(joint.node_a), node_for(joint.node_b));
  }
  make_room();
}

void ContactProblem::choose(const Island& island, std::span<const std::uint32_t> pairs,
                            std::span<const std::uint32_t> joints) {
  resist_for_ = 0;
  island_ = &island;
  has_islands_nodes_ = false;
  nodes_.clear();
  local_node_.assign(island.size(), kNone);
  const auto take_ends = [&](const auto& link) {
    take_node(link.node_a);
    take_node(link.node_b);
  };
  for (const std::uint32_t p : pairs) take_ends(island.pairs[p]);
  for (const std::uint32_t j : joints) take_ends(island.joints[j]);
  prepare_nodes(island);
  pair_of_.assign(pairs.begin(), pairs.end());
  problem_.groups.clear();
  block_count_ = 0;
  for (const std::uint32_t p : pairs) {
    const IslandPair& pair = island.pairs[p];
    problem_.groups.push_back(group_of(pair, node_for(pair.node_a), node_for(pair.node_b),
                                       {.blocks = static_cast<std::uint32_t>(block_count_)}));
    block_count_ += blocks_of(pair);
  }
  for (const std::uint32_t j : joints)
    add_joint(island, j, node_for(island.joints[j].node_a), node_for(island.joints[j].node_b));
  make_room();
}

Mat3 ContactProblem::resisted_turns(const IslandPair& pair) const {
  return resisting_frame(pair) * pair.state->scale.size;
}

// The rows measure a turn by the speed that it gives at the pair's size, so that they compare with the others.
void ContactProblem::set_resistance(const IslandPair& pair, const Group& group) {
  const double size = pair.state->scale.size;
  const Mat3 frame = resisting_frame(pair), turns = frame * size;
  const Vec3 imposed = pair.fixed == nullptr ? Vec3{} : pair.fixed->velocity.angular * (pair.node_b == kNone ? 1 : -1);
  problem_.last_block(group) = {{},
                                scaled_turns(problem_, group.a, turns),
                                scaled_turns(problem_, group.b, turns),
                                transposed_times(turns, imposed),
                                transposed_times(frame, pair.set->resisting_torque * (resist_for_ / size)),
                                pair.resistance.rolling / size};
}

Vec3 ContactProblem::resisting_impulse_of(const IslandPair& pair, const Group& group) const {
  if (group.kind != GroupKind::kResistedContacts) return {};
  return resisting_frame(pair) * problem_.last_block(group).impulse * pair.state->scale.size;
}

NodeVelocity ContactProblem::to_scaled(std::size_t node, const Twist& velocity) const {
  const Member& own = nodes_[node];
  const Vec3& moments = moments_of(own.island_node);
  return {velocity.linear * (1 / own.inverse_root_mass),
          times(moments, transposed_times(problem_.nodes[node].to_spin, velocity.angular))};
}

void ContactProblem::set_soft_rows(const Island& island, std::span<const Compliance> compliances,
                                   std::span<const Twist> reference, double dt) {
  problem_.groups.resize(group_count_);
  problem_.resize_blocks(block_count_);
  for (const Compliance& soft : compliances) {
    const double resistance = dt * soft.damping + dt * dt * soft.stiffness;
    const std::uint32_t end_a = island.node_of(soft.a), end_b = island.node_of(soft.b);
    const std::uint32_t a = node_for(end_a), b = node_for(end_b);
    if (!(resistance > 0) || a == b) continue;
    const Vec3 angular_a = soft.angular_a + cross(offset_of(end_a), soft.linear);
    const Vec3 angular_b = soft.angular_b + cross(offset_of(end_b), soft.linear);
    const auto speed = [&](std::uint32_t node, const Vec3& angular) {
      const Twist velocity = node == kNone ? Twist{} : node_velocity(node, reference);
      return dot(soft.linear, velocity.linear) + dot(angular, velocity.angular);
    };
    const Group group{.a = a,
                      .b = b,
                      .first = static_cast<std::uint32_t>(problem_.blocks.size()),
                      .count = 1,
                      .scale_a = scale_of(a),
                      .scale_b = scale_of(b),
                      .kind = GroupKind::kLink,
                      .link = {-kInfinity, kInfinity, 0, 1 / resistance}};
    const Block block{{soft.linear},
                      scaled_turns(problem_, a, {angular_a}),
                      scaled_turns(problem_, b, {angular_b}),
                      {speed(a, angular_a) - speed(b, angular_b), 0, 0}};
    if (!(mobility(group, block, 0, 0) > 0)) continue;
    problem_.groups.push_back(group);
    problem_.resize_blocks(group.first + 1);
    problem_.blocks[group.first] = block;
  }
}

SolveResult ContactProblem::solve(Island& island, std::span<const Twist> velocities, const Scales& scales,
                                  SolverMemory& memory) {
  problem_.speed = scales.speed;
  problem_.free_velocities.resize(nodes_.size());
  problem_.free_velocities.resize(problem_.nodes.size());  // with the idlers, which are at rest
  parallel_for(nodes_.size(), 4 * kIslandChunk,
               [&](std::size_t n) { problem_.free_velocities[n] = to_scaled(n, node_velocity(n, velocities)); });
  if (!island.clusters.empty()) bias_by_own_motion(velocities);
  if (problem_.groups.empty()) {
    problem_.velocities = problem_.free_velocities;
    changes_.assign(nodes_.size(), {});
    return {};
  }
  const Accuracy& accuracy = island.model->accuracy;
  problem_.start_share = scales.is_strict ? kStrictShare : accuracy.start_share;
  // Rubble always has a crumb under a cluster, and wedges that nothing solves. Each split solves it again, so it has no
  // credit for Newton's method above a number of contacts that is chosen as a trade between overlap and time.
  constexpr std::size_t kCostlyContacts = 4000;
  const bool is_rubble = !island.clusters.empty() && !island.nearly_still && is_churning(island) &&
                         problem_.points.size() > kCostlyContacts;
  SolverMemory no_credit{.newton_debt = std::numeric_limits<int>::max() / 2};
  const SolveResult result = solver_.solve(
      problem_, {accuracy.tolerance, accuracy.max_sweeps, island.nearly_still, is_churning(island), scales.intolerable},
      is_rubble ? no_credit : memory);

  changes_.resize(nodes_.size());
  parallel_for(nodes_.size(), 4 * kIslandChunk, [&](std::size_t n) {
    changes_[n] = {problem_.velocities[n].linear - problem_.free_velocities[n].linear,
                   problem_.velocities[n].angular - problem_.free_velocities[n].angular};
  });
  for (const Group& link : std::span(problem_.groups).subspan(group_count_)) {
    apply_impulse(link, problem_.blocks[link.first], -problem_.blocks[link.first].impulse, changes_);
  }
  return result;
}

Twist ContactProblem::whole_change_of(std::uint32_t island_node) const {
  const std::uint32_t node = node_for(island_node);
  if (node == kNone) return {};
  const Twist change = velocity_of(node) - to_world(node, problem_.free_velocities[node]);
  return {change.at(offset_of(island_node)), change.angular};
}

double ContactProblem::slip_speed(const Group& group, std::uint32_t block) const {
  const ContactPoint& point = problem_.points[block];
  const auto at = [&](std::uint32_t node, const Vec3& arm) {
    return node == kNone ? Vec3{} : velocity_of(node).at(arm);
  };
  return length(reject(at(group.b, point.arm_b) - at(group.a, point.arm_a) + point.bias, point.normal));
}

PairPeak ContactProblem::worst_of(const Island& island, const Residual& residual) const {
  if (residual.group >= group_count_) return {residual.value, island.ids[0], kNone};
  if (residual.group >= pair_of_.size()) {
    const auto next = std::upper_bound(joint_groups_.begin(), joint_groups_.end(), residual.group);
    const JointDescription& joint = *island.joints[joint_of_[next - joint_groups_.begin() - 1]].description;
    return {residual.value, joint.a, joint.b};
  }
  const IslandPair& pair = island.pairs[pair_of_[residual.group]];
  return {residual.value, pair.a, pair.b};
}

}  // namespace kiln
