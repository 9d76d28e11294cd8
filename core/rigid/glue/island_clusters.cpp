#include "core/rigid/glue/island_clusters.h"

namespace kiln {
namespace {

void list_clusters(Island& island) {
  island.clusters.clear();
  island.cluster_of.assign(island.size(), kNone);
  for (std::uint32_t n = 0; n < island.size(); ++n) {
    const ClusterState* state = island.bodies[n].cluster.get();
    if (state == nullptr) continue;
    const Composite& whole = state->shape->whole();
    if (whole.pieces[0].id == island.ids[n]) {
      island.cluster_of[n] = island.clusters.size();
      island.clusters.push_back({*state, {}, whole.is_held});
      island.clusters.back().nodes.reserve(whole.pieces.size());
    } else {
      const bool is_as_last = island.bodies[n - 1].cluster.get() == state;
      island.cluster_of[n] = island.cluster_of[is_as_last ? n - 1 : island.node_of(whole.pieces[0].id)];
    }
    island.clusters[island.cluster_of[n]].nodes.push_back(n);
  }
  if (island.clusters.empty()) island.cluster_of.clear();
}

void mark_inert_pairs(Island& island) {
  for (IslandPair& pair : island.pairs) {
    const bool is_inert = island.rigid_body_of(pair.node_a) == kNone && island.rigid_body_of(pair.node_b) == kNone;
    if (is_inert == pair.is_inert) continue;
    pair.is_inert = is_inert;
    pair.summarise();
  }
}

// Each new pair has a piece outside the largest part, so the cost is that of what breaks off.
void add_pairs_between_parts(Island& island, const IslandCluster& old, const Cluster* largest) {
  const auto shape_at = [&](std::uint32_t node) {
    return island.bodies[node].cluster ? island.bodies[node].cluster->shape.get() : nullptr;
  };
  const auto is_in_largest = [&](std::uint32_t node) { return largest != nullptr && shape_at(node) == largest; };
  for (const std::uint32_t node : old.nodes) {
    if (is_in_largest(node)) continue;
    const auto is_new_neighbour = [&](BodyId body) {
      const std::uint32_t other = island.node_of(body);
      if (island.cluster_at(other) != &old || (other < node && !is_in_largest(other))) return false;
      return shape_at(node) == nullptr || shape_at(node) != shape_at(other);
    };
    island.find_inner_pairs(island.ids[node], is_new_neighbour, island.pairs);
  }
}

void collide_new_pair(Island& island, IslandPair& pair, std::vector<Contact>& found) {
  pair.node_a = island.node_of(pair.a);
  pair.node_b = island.node_of(pair.b);
  const BodyState &a = island.bodies[pair.node_a], &b = island.bodies[pair.node_b];
  const RigidModel& model = *island.model;
  collide_pair(model, place_body(model, pair.a, a.motion.pose, a.expected),
               place_body(model, pair.b, b.motion.pose, b.expected), island.search_time(),
               a.speculative_margin + b.speculative_margin, *pair.memory, *pair.state, found);
  pair.summarise();
}

}  // namespace

void load_clusters(Island& island) {
  if (!has_glue(island.model->scene)) return;
  list_clusters(island);
  // An earlier attempt at this step may have split a cluster.
  std::erase_if(island.pairs, [&](const IslandPair& pair) {
    return island.cluster_at(pair.node_a) != nullptr &&
           island.cluster_at(pair.node_a) == island.cluster_at(pair.node_b);
  });
  mark_inert_pairs(island);
}

void give_to_pieces(Island& island, ClusterState state) {
  const auto shared = std::make_shared<const ClusterState>(std::move(state));
  for (const Composite::Piece& piece : shared->shape->whole().pieces)
    island.bodies[island.node_of(piece.id)].cluster = shared;
}

void store_clusters(Island& island) {
  for (const IslandCluster& cluster : island.clusters) {
    const auto shared = std::make_shared<const ClusterState>(cluster.state);
    for (const std::uint32_t node : cluster.nodes) island.bodies[node].cluster = shared;
  }
}

void split_clusters(Island& island, std::span<ClusterSplit> splits) {
  store_clusters(island);
  const std::size_t known_pairs = island.pairs.size();
  for (ClusterSplit& split : splits) {
    const IslandCluster& old = island.clusters[split.cluster];
    for (const std::uint32_t node : old.nodes) island.bodies[node].cluster.reset();
    const Cluster* largest = nullptr;
    for (ClusterState& part : split.parts) {
      if (largest == nullptr || part.shape->size() > largest->size()) largest = part.shape.get();
      give_to_pieces(island, std::move(part));
    }
    add_pairs_between_parts(island, old, largest);
  }
  parallel_chunks(island.pairs.size() - known_pairs, kIslandChunk,
                  [&](std::size_t /*chunk*/, std::size_t first, std::size_t last) {
                    std::vector<Contact> found;
                    for (std::size_t p = first; p < last; ++p)
                      collide_new_pair(island, island.pairs[known_pairs + p], found);
                  });
  const auto has_two_frictions = [](const IslandPair& pair) { return pair.two_frictions; };
  island.has_static_friction = island.has_static_friction ||
                               std::ranges::any_of(std::span(island.pairs).subspan(known_pairs), has_two_frictions);
  list_clusters(island);
  mark_inert_pairs(island);
}

}  // namespace kiln
