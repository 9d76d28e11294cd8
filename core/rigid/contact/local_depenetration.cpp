#include "core/rigid/contact/local_depenetration.h"

#include <bit>
#include <utility>

#include "core/rigid/glue/cluster_motion.h"

namespace kiln {
namespace {

// Successive over-relaxation: pushing a little too far converges sooner. Any factor under 2 is stable; this is chosen.
constexpr double kOverRelaxation = 1.3;

// Beyond this many visits for each pair, a full solve is taken to be the cheaper. It is the number of iterations of one
// at draft quality.
constexpr std::size_t kMostVisits = 8;

// Chosen so that most pairs lie within one part.
constexpr std::size_t kLeastPartNodes = 1500;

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
  double inverse_mass_a = 0, inverse_mass_b = 0;
  Vec3 offset_a, offset_b;  // of a piece, from its cluster's centre
  const Mat3 a = root_of(pair.node_a, inverse_mass_a, offset_a);
  const Mat3 b = root_of(pair.node_b, inverse_mass_b, offset_b);
  std::vector<Row>& rows = parts_[visit.part].rows;
  visit.first_row = rows.size();
  for (const Contact& contact : pair.contacts()) {
    const Vec3 lever_a = cross(contact.arm_a + offset_a, contact.normal);
    const Vec3 lever_b = cross(contact.arm_b + offset_b, contact.normal);
    const Vec3 turn_a = a * transposed_times(a, lever_a), turn_b = b * transposed_times(b, lever_b);
    rows.push_back({contact.normal, lever_a, lever_b, turn_a, turn_b, inverse_mass_a, inverse_mass_b,
                    contact.gap + left, inverse_mass_a + inverse_mass_b + dot(lever_a, turn_a) + dot(lever_b, turn_b)});
  }
}

// Returns the greatest change of a gap.
double LocalDepenetrator::relax(const IslandPair& pair, const Visit& visit, std::span<Twist> moves) {
  Twist immovable;
  Twist& a = visit.body_a == kNone ? immovable : moves[visit.body_a];
  Twist& b = visit.body_b == kNone ? immovable : moves[visit.body_b];
  double greatest = 0;
  for (Row& row : std::span(parts_[visit.part].rows).subspan(visit.first_row, pair.contact_count)) {
    const double gap =
        row.room + dot(row.normal, b.linear - a.linear) + dot(row.lever_b, b.angular) - dot(row.lever_a, a.angular);
    if (gap >= 0 && row.push == 0) continue;
    const double push = std::max(-row.push, -kOverRelaxation * gap / row.mobility);
    row.push += push;
    a.linear -= row.normal * (push * row.inverse_mass_a);
    a.angular -= row.turn_a * push;
    b.linear += row.normal * (push * row.inverse_mass_b);
    b.angular += row.turn_b * push;
    greatest = std::max(greatest, std::abs(push) * row.mobility);
  }
  return greatest;
}

void LocalDepenetrator::assign_parts(const Island& island) {
  first_leaf_ = std::bit_floor(std::max<std::size_t>(1, island.size() / kLeastPartNodes));
  parts_.resize(std::max<std::size_t>(parts_.size(), 2 * first_leaf_));
  if (first_leaf_ == 1) return;
  // A sample shows the longest side, and where to cut it.
  const auto place_of = [&](std::size_t node) { return island.bodies[node].motion.pose.position; };
  const std::size_t samples = 64 * first_leaf_;
  Aabb spread;
  for (std::size_t i = 0; i < samples; ++i) spread = merged(spread, place_of(i * island.size() / samples));
  const int axis = largest_axis(spread.size());
  std::vector<double> sample(samples), cuts;
  for (std::size_t i = 0; i < samples; ++i) sample[i] = place_of(i * island.size() / samples)[axis];
  std::ranges::sort(sample);
  for (std::size_t leaf = 1; leaf < first_leaf_; ++leaf) cuts.push_back(sample[64 * leaf]);
  leaf_of_.resize(island.size());
  parallel_for(island.size(), kCheapLoopChunk, [&](std::size_t n) {
    leaf_of_[n] = first_leaf_ + (std::ranges::lower_bound(cuts, place_of(n)[axis]) - cuts.begin());
  });
}

bool LocalDepenetrator::lies_within(std::uint32_t body, std::size_t part) const {
  if (part == 1 || body == kNone) return true;
  return leaf_of_[body] >> (std::countl_zero<std::uint32_t>(part) - std::countl_zero(first_leaf_)) == part;
}

// A cluster's move is kept at its first piece, and is that of its centre.
void LocalDepenetrator::relax_queue(const Task& task, std::size_t index) {
  const Island& island = task.island;
  Part& part = parts_[index];
  std::vector<std::uint32_t>& queue = part.queue;
  const auto enqueue = [&](std::uint32_t p) {
    Visit& visit = visits_[p];
    if (!lies_within(visit.body_a, index) || !lies_within(visit.body_b, index)) {
      part.outward.push_back(p);
    } else if (!std::exchange(visit.queued, true)) {
      queue.push_back(p);
    }
  };
  part.rows.clear();
  part.outward.clear();
  queue.clear();
  for (const std::uint32_t p : part.due) enqueue(p);
  const std::size_t most_visits = kMostVisits * island.pairs.size() / std::bit_floor(index) + 32;
  for (std::size_t next = 0; next < queue.size() && (part.is_done = part.is_done && next < most_visits); ++next) {
    if (next + 4 < queue.size() && visits_[queue[next + 4]].first_row == kNone)
      island.pairs[queue[next + 4]].fetch_ahead();
    const IslandPair& pair = island.pairs[queue[next]];
    Visit& visit = visits_[queue[next]];
    visit.queued = false;
    const double left = task.left_depth * pair.overlap_limit;
    if (visit.first_row == kNone) {
      visit.part = index;
      make_rows(island, pair, left + pair.set->allowance, visit);
    }
    if (relax(pair, visit, task.moves) <= left) continue;
    for (const std::uint32_t& body : {visit.body_a, visit.body_b}) {
      if (body == kNone) continue;
      const IslandCluster* cluster = island.cluster_at(body);
      for (const std::uint32_t node : cluster != nullptr ? std::span(cluster->nodes) : std::span(&body, 1)) {
        for (const std::uint32_t p : links_.pairs_at(node)) enqueue(p);
      }
    }
  }
}

void LocalDepenetrator::relax_part(const Task& task, std::size_t index) {
  Part& part = parts_[index];
  part.is_done = true;
  if (index < first_leaf_) {
    const std::span halves = std::span(parts_).subspan(2 * index, 2);
    for (Part& half : halves) half.due.clear();
    for (const std::uint32_t p : part.due)
      halves[lies_within(std::min(visits_[p].body_a, visits_[p].body_b), 2 * index) ? 0 : 1].due.push_back(p);
    parallel_tasks(2, [&](std::size_t half) { relax_part(task, 2 * index + half); });
    part.due = halves[0].outward;
    part.due.insert(part.due.end(), halves[1].outward.begin(), halves[1].outward.end());
    part.is_done = halves[0].is_done && halves[1].is_done;
  }
  relax_queue(task, index);
}

bool LocalDepenetrator::solve(const Island& island, double left_depth, std::span<Twist> moves) {
  assign_parts(island);
  std::vector<std::uint32_t>& due = parts_[1].due;
  visits_.resize(island.pairs.size());
  const auto list_due = [&] {
    due.clear();
    for (std::uint32_t p = 0; p < island.pairs.size(); ++p) {
      const IslandPair& pair = island.pairs[p];
      visits_[p] = {.body_a = island.rigid_body_of(pair.node_a), .body_b = island.rigid_body_of(pair.node_b)};
      if (pair.depth > 2 * left_depth) due.push_back(p);
    }
  };
  parallel_for(2, first_leaf_ == 1 ? 2 : 1, [&](std::size_t i) { i == 0 ? list_due() : links_.index(island); });
  relax_part({island, left_depth, moves}, 1);
  for (const IslandCluster& cluster : island.clusters) {
    const Twist move = moves[cluster.nodes[0]];
    if (move == Twist{}) continue;
    const Vec3 centre = whole_motion(island, cluster).pose.position;
    for (const std::uint32_t node : cluster.nodes)
      moves[node] = moved_by(move, island.bodies[node].motion.pose.position - centre);
  }
  return parts_[1].is_done;
}

}  // namespace kiln
