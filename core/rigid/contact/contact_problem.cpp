#include "core/rigid/contact/contact_problem.h"

#include <utility>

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
                               std::uint32_t first) const {
  const bool resists = blocks_of(pair) > pair.contact_count;
  return {node_a,
          node_b,
          first,
          blocks_of(pair),
          scale_of(node_a),
          scale_of(node_b),
          resists ? GroupKind::kResistedContacts : GroupKind::kContacts,
          resists ? pair.resistance.spinning / pair.state->scale.size : 0};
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
  resisted_ = all.blocks > all.contacts;
  parallel_chunks(pairs.size(), kCheapLoopChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    Tally next = tallies_[chunk];
    for (std::size_t p = begin; p < end; ++p) {
      if (pairs[p].contact_count == 0) continue;
      pair_of_[next.groups] = p;
      problem_.groups[next.groups] =
          group_of(pairs[p], node_for(pairs[p].node_a), node_for(pairs[p].node_b), next.blocks);
      next.add({1, blocks_of(pairs[p])});
    }
  });
}

void ContactProblem::add_joint(const Island& island, std::uint32_t joint, std::uint32_t node_a, std::uint32_t node_b) {
  if (node_a == node_b) return;  // glue has made its ends one body, or both immovable
  const IslandJoint& own = island.joints[joint];
  joint_of_.push_back(joint);
  joint_groups_.push_back(problem_.groups.size());
  for (std::uint32_t k = 0; k < own.count; ++k) {
    problem_.groups.push_back({node_a,
                               node_b,
                               static_cast<std::uint32_t>(block_count_++),
                               1,
                               scale_of(node_a),
                               scale_of(node_b),
                               GroupKind::kLink,
                               0,
                               {},
                               true});
  }
  if (const BodyId carrier = carrier_of(island, own); carrier != kNone)
    route_through_idler(island, own, island.node_of(carrier));
}

// Gives the groups that were added last a node of their own to end on; see carried_gear.h.
void ContactProblem::route_through_idler(const Island& island, const IslandJoint& gear, std::uint32_t carrier) {
  constexpr double kIdlerShare = 1e-6;  // of the gear's inertia: too little to show, and far above rounding
  const std::array island_nodes{gear.node_a, gear.node_b, carrier};
  double mobility = 0;
  for (std::uint32_t k = 0; k < gear.count; ++k)
    mobility += island.mobility(island_nodes[k], {}, island.joint_blocks[gear.first + k].angular_a.x);
  const double scale = std::sqrt(mobility / kIdlerShare);
  const auto idler = static_cast<std::uint32_t>(problem_.nodes.size());
  problem_.nodes.push_back({kIdentity * scale, gear.description->anchor});
  const std::span groups = std::span(problem_.groups).last(gear.count);
  const std::array ends{groups[0].a, groups[0].b, node_for(carrier)};
  for (std::uint32_t k = 0; k < gear.count; ++k) {
    groups[k].a = ends[k];
    groups[k].scale_a = scale_of(ends[k]);
    groups[k].b = idler;
    groups[k].scale_b = scale > 0 ? scale * gear.lever : 1;
  }
}

// Turns are measured by the speed that they give at the lever, so that they compare with the other rows.
void ContactProblem::set_link(Group& group, const JointBlock& rows, double lever, const LinkTarget& target) {
  Block& block = problem_.blocks[group.first];
  const auto fill = [&](const Mat3& linear, const Mat3& angular_a, const Mat3& angular_b, const LinkTarget& own) {
    block.direction = linear;
    block.angular_a = scaled_turns(problem_, group.a, angular_a);
    block.angular_b = scaled_turns(problem_, group.b, angular_b);
    block.bias = own.bias;
    block.impulse = own.guess;
    block.friction = 0;
    group.link = {own.low, own.high, own.radius, own.compliance};
  };
  if (rows.is_turn) {
    fill(rows.linear * lever, rows.angular_a * lever, rows.angular_b * lever,
         {target.bias * lever, target.low / lever, target.high / lever, target.radius / lever,
          target.compliance * lever * lever, target.guess / lever});
  } else {
    fill(rows.linear, rows.angular_a, rows.angular_b, target);
  }
  if (target.radius == 0) block.bias.y = block.bias.z = block.impulse.y = block.impulse.z = 0;
  block.impulse.x = std::clamp(block.impulse.x, group.link.low, group.link.high);
  if (block.direction.x != Vec3{} || mobility(group, block, 0, 0) > 0) return;
  // Row x is off. The solver takes a block's mass from it, so it becomes a copy of a row that carries nothing.
  block.direction.x = rows.locks_across ? block.direction.y : kUnitX;
  block.angular_a.x = block.angular_a.y;
  block.angular_b.x = block.angular_b.y;
  group.link.low = group.link.high = block.impulse.x = 0;
}

Vec3 ContactProblem::joint_impulse_of(const Island& island, std::size_t i, std::uint32_t k) const {
  const IslandJoint& joint = island.joints[joint_of_[i]];
  return problem_.blocks[problem_.groups[joint_groups_[i] + k].first].impulse *
         (island.joint_blocks[joint.first + k].is_turn ? joint.lever : 1);
}

void ContactProblem::prepare_nodes(const Island& island) {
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
  problem_.resize_blocks(resisted_ || !joint_of_.empty() ? block_count_ : 0);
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
  resisted_ = false;
  for (const std::uint32_t p : pairs) {
    const IslandPair& pair = island.pairs[p];
    problem_.groups.push_back(group_of(pair, node_for(pair.node_a), node_for(pair.node_b), block_count_));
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
  problem_.blocks[group.first + group.count - 1] = {
      {},
      scaled_turns(problem_, group.a, turns),
      scaled_turns(problem_, group.b, turns),
      transposed_times(turns, imposed),
      transposed_times(frame, pair.set->resisting_torque * (resist_for_ / size)),
      pair.resistance.rolling / size};
}

Vec3 ContactProblem::resisting_impulse_of(const IslandPair& pair, const Group& group) const {
  if (group.kind != GroupKind::kResistedContacts) return {};
  return resisting_frame(pair) * problem_.blocks[group.first + group.count - 1].impulse * pair.state->scale.size;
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
    const Group group{a,
                      b,
                      static_cast<std::uint32_t>(problem_.blocks.size()),
                      1,
                      scale_of(a),
                      scale_of(b),
                      GroupKind::kLink,
                      0,
                      {-kInfinity, kInfinity, 0, 1 / resistance}};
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
  const SolveResult result =
      solver_.solve(problem_, {accuracy.tolerance, most_iterations(island), island.nearly_still, is_churning(island)},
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
