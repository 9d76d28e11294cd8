#include "core/rigid/glue/glue_loads.h"

#include "core/rigid/glue/bearings.h"
#include "core/rigid/glue/cluster_motion.h"
#include "core/rigid/glue/spalling.h"

namespace kiln {
namespace {

// Of a piece's speed, and of what gravity adds in a step: a difference of velocity that is only rounding.
constexpr double kVelocityRounding = 1e-12;

// Overlap limits. Depenetration leaves less than one wherever there is a way out.
constexpr double kJammedDepth = 5;

Wrench along_placed_axes(const Quat& turn, const Wrench& load) {
  return {unrotate(turn, load.linear), unrotate(turn, load.angular)};
}

Wrench wrench_for(const Island& island, std::uint32_t node, const Twist& rate) {
  return times_inertia(island.model->inertias[island.ids[node]], island.bodies[node].motion.pose.rotation, rate);
}

// What is at rest when its glue is first loaded has borne its load for a long time.
bool has_always_rested(const Island& island, std::uint32_t node) {
  return island.time == island.first_loads_at && (node == kNone || island.bodies[node].expected == Twist{});
}

// Takes an impulse to the smoothed load that it adds.
template <class Link>
double smoothing_of(const Island& island, const Link& link, double span) {
  const bool is_steady = span > 0 && has_always_rested(island, link.node_a) && has_always_rested(island, link.node_b);
  return 1 / (is_steady ? span : std::max(span, kLoadSmoothing));
}

}  // namespace

AddedLoad& PieceLoads::on(std::uint32_t cluster) {
  if (places_[cluster] == kNone) {
    places_[cluster] = added_.size();
    added_.push_back({cluster});
  }
  return added_[places_[cluster]];
}

void PieceLoads::add(std::uint32_t node, const Wrench& load) {
  const IslandCluster* cluster = island_.cluster_at(node);
  if (cluster == nullptr || load == Wrench{}) return;
  std::vector<Wrench>& loads = on(island_.cluster_of[node]).loads;
  loads.resize(cluster->nodes.size());
  Wrench& sum = loads[std::ranges::lower_bound(cluster->nodes, node) - cluster->nodes.begin()];
  sum = sum + along_placed_axes(turn_since_placed(island_, *cluster), load);
}

void PieceLoads::add(const IslandPair& pair, const Contact& contact, const Vec3& force) {
  add(pair.node_a, {-force, cross(force, contact.arm_a)});
  add(pair.node_b, {force, cross(contact.arm_b, force)});
}

void PieceLoads::add(const IslandJoint& joint, const JointBlock& rows, const Vec3& force) {
  add(joint.node_a, {rows.linear * -force, rows.angular_a * -force});
  add(joint.node_b, {rows.linear * force, rows.angular_b * force});
}

void hold_pieces_together(Island& island) {
  std::vector<Twist> rigid;
  for (bool splits = true; splits && !island.clusters.empty();) {
    rigid.resize(island.size());
    PieceLoads loads(island);
    std::vector<std::uint32_t> pulled;
    for (const IslandCluster& cluster : island.clusters) {
      for (const std::uint32_t node : cluster.nodes) rigid[node] = island.bodies[node].motion.velocity;
      make_velocities_rigid(island, cluster, rigid);
      const auto strays = [&](std::uint32_t node) {
        const Twist& velocity = island.bodies[node].motion.velocity;
        const auto speed = [&](const Twist& twist) { return surface_speed(*island.model, island.ids[node], twist); };
        return velocity != rigid[node] &&
               speed(velocity - rigid[node]) > kVelocityRounding * (speed(velocity) + island.model->gravity_speed());
      };
      if (std::ranges::any_of(cluster.nodes, strays))
        pulled.insert(pulled.end(), cluster.nodes.begin(), cluster.nodes.end());
    }
    for (const std::uint32_t node : pulled)
      loads.add(node,
                wrench_for(island, node, island.bodies[node].motion.velocity - rigid[node]) * (1 / kLoadSmoothing));
    const BorneLoad borne = raise_loads(island, loads.all());
    for (const std::uint32_t node : pulled) {
      BodyState& body = island.bodies[node];
      const Twist change = (rigid[node] - body.motion.velocity) * borne.share;
      body.motion.velocity = borne.splits ? body.motion.velocity + change : rigid[node];
      body.expected = body.expected + change;
    }
    splits = borne.splits;
  }
}

void tear_where_jammed(Island& island) {
  const auto is_jammed = [&](const IslandPair& pair) {
    return pair.depth > kJammedDepth &&
           (island.cluster_at(pair.node_a) != nullptr || island.cluster_at(pair.node_b) != nullptr);
  };
  if (std::ranges::none_of(island.pairs, is_jammed)) return;
  double momentum = 0;
  for (std::uint32_t n = 0; n < island.size(); ++n)
    momentum = std::max(momentum, length(wrench_for(island, n, island.bodies[n].motion.velocity).linear));
  PieceLoads loads(island);
  for (const IslandPair& pair : island.pairs) {
    if (!is_jammed(pair)) continue;
    const Contact& deepest = *std::ranges::min_element(pair.contacts(), {}, &Contact::gap);
    loads.add(pair, deepest, deepest.normal * (momentum / kLoadSmoothing));
  }
  for (AddedLoad& added : loads.all()) {
    for (std::uint32_t i = 0; i < added.loads.size(); ++i) {
      if (added.loads[i].linear != Vec3{}) added.struck.push_back(i);
    }
  }
  spall(island, loads.all(), std::vector(loads.all().size(), false));
}

void add_body_loads(Island& island, std::span<const Twist> accelerations, double dt, double span) {
  update_bearings(island);
  // Where nothing is supported no kick has a lag to make up, and its span is only a part of the time that passes.
  const bool has_support = !island.joints.empty() || std::ranges::any_of(island.pairs, &IslandPair::loaded);
  const double share =
      std::min(1.0, (has_support || island.time == island.first_loads_at ? span : std::max(span, dt)) / kLoadSmoothing);
  std::vector<Twist> rigid(accelerations.begin(), accelerations.end());
  for (IslandCluster& cluster : island.clusters) {
    make_accelerations_rigid(island, cluster, dt, rigid);
    const auto has_rested = [&](std::uint32_t node) { return has_always_rested(island, node); };
    const double weight = std::ranges::all_of(cluster.nodes, has_rested) ? 1 : share;
    const Quat turn = turn_since_placed(island, cluster);
    for (std::size_t i = 0; i < cluster.nodes.size(); ++i) {
      const std::uint32_t node = cluster.nodes[i];
      const Wrench load = along_placed_axes(turn, wrench_for(island, node, accelerations[node] - rigid[node]));
      cluster.state.loads[i] = cluster.state.loads[i] * (1 - share) + load * weight;
    }
  }
}

BorneLoad bear_impulses(Island& island, const ContactProblem& problem, double span,
                        std::span<const Vec3> contact_impulses) {
  if (island.clusters.empty()) return {};
  PieceLoads loads(island);
  for (std::uint32_t c = 0; span > 0 && c < island.clusters.size(); ++c) loads.on(c);
  const auto is_glued = [&](const auto& link) {
    return island.cluster_at(link.node_a) != nullptr || island.cluster_at(link.node_b) != nullptr;
  };
  for (std::size_t g = 0; g < problem.pairs().size(); ++g) {
    const IslandPair& pair = island.pairs[problem.pairs()[g]];
    if (!is_glued(pair)) continue;
    const double smoothing = smoothing_of(island, pair, span);
    std::uint32_t block = problem.first_block_of(g);
    for (const Contact& contact : pair.contacts()) {
      const Vec3& impulse = contact_impulses.empty() ? problem.impulse_of(block) : contact_impulses[block];
      if (impulse != Vec3{}) loads.add(pair, contact, impulse * smoothing);
      ++block;
    }
  }
  for (std::size_t i = 0; i < problem.joints().size(); ++i) {
    const IslandJoint& joint = island.joints[problem.joints()[i]];
    for (std::uint32_t k = 0; k < joint.count && is_glued(joint); ++k) {
      loads.add(joint, island.joint_blocks[joint.first + k],
                problem.joint_impulse_of(island, i, k) * smoothing_of(island, joint, span));
    }
  }
  for (AddedLoad& added : loads.all()) added.is_sudden = span == 0 || island.time > island.first_loads_at;
  return raise_loads(island, loads.all());
}

}  // namespace kiln
