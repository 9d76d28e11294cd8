#include "core/rigid/contact/local_depenetration.h"

#include "core/rigid/glue/cluster_motion.h"

namespace kiln {
namespace {

// Successive over-relaxation: pushing a little too far converges sooner. Any factor under 2 is stable; this is chosen.
constexpr double kOverRelaxation = 1.3;

// Beyond this many visits for each pair, a full solve is taken to be the cheaper. It is the number of iterations of one
// at draft quality.
constexpr std::size_t kMostVisits = 8;

}  // namespace

void LocalDepenetrator::make_rows(const Island& island, const IslandPair& pair, double left, Visit& visit) {
  // Times its own transpose, this is the inverse of the inertia about world axes.
  const auto root_of = [&](std::uint32_t node, double& inverse_mass, Vec3& offset) {
    if (island.rigid_body_of(node) == kNone) return Mat3{};
    if (const IslandCluster* cluster = island.cluster_at(node)) {
      const BodyInertia& inertia = cluster->state.shape->whole().inertia;
      const Pose whole = whole_motion(island, *cluster).pose;
      const Vec3 root{std::sqrt(inertia.moments.x), std::sqrt(inertia.moments.y), std::sqrt(inertia.moments.z)};
      inverse_mass = 1 / inertia.mass;
      offset = island.bodies[node].motion.pose.position - whole.position;
      return to_matrix(whole.rotation) * diagonal(over(splat(1), root));
    }
    const BodyModel& body = island.model->bodies[island.ids[node]];
    inverse_mass = square(body.inverse_root_mass);
    const Mat3 axes = to_matrix(island.bodies[node].motion.pose.rotation);
    const Vec3& root = body.inverse_root_moments;
    return Mat3{axes.x * root.x, axes.y * root.y, axes.z * root.z};
  };
  Vec3 offset_a, offset_b;  // of a piece, from its cluster's centre
  const Mat3 a = root_of(pair.node_a, visit.inverse_mass_a, offset_a);
  const Mat3 b = root_of(pair.node_b, visit.inverse_mass_b, offset_b);
  visit.body_a = island.rigid_body_of(pair.node_a);
  visit.body_b = island.rigid_body_of(pair.node_b);
  visit.first_row = rows_.size();
  for (const Contact& contact : pair.contacts()) {
    const Vec3 lever_a = cross(contact.arm_a + offset_a, contact.normal);
    const Vec3 lever_b = cross(contact.arm_b + offset_b, contact.normal);
    const Vec3 turn_a = a * transposed_times(a, lever_a), turn_b = b * transposed_times(b, lever_b);
    rows_.push_back({contact.normal, lever_a, lever_b, turn_a, turn_b, contact.gap + left,
                     visit.inverse_mass_a + visit.inverse_mass_b + dot(lever_a, turn_a) + dot(lever_b, turn_b)});
  }
}

// Returns the greatest change of a gap.
double LocalDepenetrator::relax(const IslandPair& pair, const Visit& visit, std::span<Twist> moves) {
  Twist immovable;
  Twist& a = visit.body_a == kNone ? immovable : moves[visit.body_a];
  Twist& b = visit.body_b == kNone ? immovable : moves[visit.body_b];
  double greatest = 0;
  for (Row& row : std::span(rows_).subspan(visit.first_row, pair.contact_count)) {
    const double gap =
        row.room + dot(row.normal, b.linear - a.linear) + dot(row.lever_b, b.angular) - dot(row.lever_a, a.angular);
    if (gap >= 0 && row.push == 0) continue;
    const double push = std::max(-row.push, -kOverRelaxation * gap / row.mobility);
    row.push += push;
    a.linear -= row.normal * (push * visit.inverse_mass_a);
    a.angular -= row.turn_a * push;
    b.linear += row.normal * (push * visit.inverse_mass_b);
    b.angular += row.turn_b * push;
    greatest = std::max(greatest, std::abs(push) * row.mobility);
  }
  return greatest;
}

// A cluster's move is kept at its first piece, and is that of its centre.
bool LocalDepenetrator::relax_all(const Island& island, double left_depth, std::span<Twist> moves) {
  links_.index(island);
  rows_.clear();
  queue_.clear();
  visits_.assign(island.pairs.size(), {});
  const auto enqueue = [&](std::uint32_t p) {
    if (!visits_[p].queued) {
      visits_[p].queued = true;
      queue_.push_back(p);
    }
  };
  for (std::uint32_t p = 0; p < island.pairs.size(); ++p) {
    if (island.pairs[p].depth > 2 * left_depth) enqueue(p);
  }
  const std::size_t most_visits = kMostVisits * island.pairs.size() + 32;
  for (std::size_t next = 0; next < queue_.size(); ++next) {
    if (next == most_visits) return false;
    if (next + 4 < queue_.size() && visits_[queue_[next + 4]].first_row == kNone)
      island.pairs[queue_[next + 4]].fetch_ahead();
    const IslandPair& pair = island.pairs[queue_[next]];
    Visit& visit = visits_[queue_[next]];
    visit.queued = false;
    const double left = left_depth * pair.overlap_limit;
    if (visit.first_row == kNone) make_rows(island, pair, left + pair.set->allowance, visit);
    if (relax(pair, visit, moves) <= left) continue;
    for (const std::uint32_t& body : {visit.body_a, visit.body_b}) {
      if (body == kNone) continue;
      const IslandCluster* cluster = island.cluster_at(body);
      for (const std::uint32_t node : cluster != nullptr ? std::span(cluster->nodes) : std::span(&body, 1)) {
        for (const std::uint32_t p : links_.pairs_at(node)) enqueue(p);
      }
    }
  }
  return true;
}

bool LocalDepenetrator::solve(const Island& island, double left_depth, std::span<Twist> moves) {
  const bool is_done = relax_all(island, left_depth, moves);
  for (const IslandCluster& cluster : island.clusters) {
    const Twist move = moves[cluster.nodes[0]];
    if (move == Twist{}) continue;
    const Vec3 centre = whole_motion(island, cluster).pose.position;
    for (const std::uint32_t node : cluster.nodes)
      moves[node] = moved_by(move, island.bodies[node].motion.pose.position - centre);
  }
  return is_done;
}

}  // namespace kiln
