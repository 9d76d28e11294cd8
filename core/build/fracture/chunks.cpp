#include "core/build/fracture/chunks.h"

#include <limits>
#include <map>
#include <queue>
#include <set>

#include "core/base/random.h"
#include "core/scene/place_order.h"

namespace kiln {
namespace {

// Voronoi cells on the graph of bonds, about centres that are each the farthest from those before. Lengths are whole
// numbers, so no rounding can cut a body off from its centre.
class ChunkGrower {
 public:
  static constexpr std::int64_t kUnreached = std::numeric_limits<std::int64_t>::max();

  explicit ChunkGrower(std::size_t bodies) : links_(bodies), centres_(bodies, kNone), distances_(bodies, kUnreached) {
    for (std::uint32_t body = 0; body < bodies; ++body) by_distance_.emplace(kUnreached, body);
  }

  void link(std::uint32_t a, std::uint32_t b, std::int64_t span) {
    links_[a].emplace_back(span, b);
    links_[b].emplace_back(span, a);
  }

  // Dijkstra's method, over the bodies that are nearer to this centre than to their own.
  void grow_from(std::uint32_t centre) {
    std::priority_queue<Reach, std::vector<Reach>, std::greater<>> queue;
    const auto reach = [&](std::uint32_t body, std::int64_t distance) {
      if (distance >= distances_[body]) return;
      by_distance_.erase({distances_[body], body});
      by_distance_.emplace(distances_[body] = distance, body);
      centres_[body] = centre;
      queue.emplace(distance, body);
    };
    reach(centre, 0);
    while (!queue.empty()) {
      const auto [distance, body] = queue.top();
      queue.pop();
      if (distance > distances_[body]) continue;
      for (const auto& [span, other] : links_[body]) reach(other, distance + span);
    }
  }

  std::uint32_t farthest() const { return by_distance_.rbegin()->second; }
  std::uint32_t centre_of(std::uint32_t body) const { return centres_[body]; }

 private:
  using Reach = std::pair<std::int64_t, std::uint32_t>;  // a distance, and the body at it

  std::vector<std::vector<Reach>> links_;
  std::vector<std::uint32_t> centres_;
  std::vector<std::int64_t> distances_;
  std::set<Reach> by_distance_;
};

}  // namespace

std::vector<bool> bonds_within_chunks(const SceneDescription& scene, std::vector<BodyId> bodies,
                                      std::span<const Bond> bonds, std::size_t count, std::uint64_t seed) {
  // Names have no bearing, and a body that has no bond would use up a chunk.
  std::set<BodyId> bonded;
  for (const Bond& bond : bonds) bonded.insert({bond.a, bond.b});
  std::erase_if(bodies, [&](BodyId id) { return !bonded.contains(id) || !is_ever_dynamic(scene.bodies[id]); });
  std::vector<bool> is_within(bonds.size());
  if (bodies.empty()) return is_within;
  sort_by_place(scene, bodies);
  std::map<BodyId, std::uint32_t> ranks;
  for (std::uint32_t rank = 0; rank < bodies.size(); ++rank) ranks[bodies[rank]] = rank;
  const auto is_between_members = [&](const Bond& bond) { return ranks.contains(bond.a) && ranks.contains(bond.b); };

  // Each bond is from one to two steps long, which makes the chunks of a regular wall ragged.
  constexpr double kStep = 1 << 20;
  ChunkGrower grower(bodies.size());
  for (const Bond& bond : bonds) {
    if (!is_between_members(bond)) continue;
    const std::uint32_t a = ranks[bond.a], b = ranks[bond.b];
    grower.link(a, b, static_cast<std::int64_t>(kStep * (1 + random_unit(seed, a, b))));
  }
  grower.grow_from(static_cast<std::uint32_t>(random_unit(seed, kNone, 0) * static_cast<double>(bodies.size())));
  for (std::size_t made = 1; made < std::min(count, bodies.size()) || grower.centre_of(grower.farthest()) == kNone;
       ++made)
    grower.grow_from(grower.farthest());

  for (std::size_t i = 0; i < bonds.size(); ++i) {
    is_within[i] =
        is_between_members(bonds[i]) && grower.centre_of(ranks[bonds[i].a]) == grower.centre_of(ranks[bonds[i].b]);
  }
  return is_within;
}

}  // namespace kiln
