#include "core/world/islands.h"

#include <numeric>

#include "core/base/parallel.h"

namespace kiln {
namespace {

constexpr std::size_t kEdgeChunk = 256;  // bodies

}  // namespace

void Islands::find_edges(const Model& model, const State& state, const NearPairs& near) {
  const bool has_ties = !model.scene.springs.empty() || !model.scene.joints.empty();
  edges_.resize(chunk_count(state.awake.size(), kEdgeChunk));
  parallel_chunks(state.awake.size(), kEdgeChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    std::vector<IslandEdge>& edges = edges_[chunk];
    std::size_t count = 0;
    for (std::uint32_t rank = begin; rank < end; ++rank) {
      const BodyId body = state.awake[rank];
      const std::span<const BroadPhase::Link> links = state.broad_phase.links_of(body);
      if (rank + 4 < end) prefetch_all(state.broad_phase.links_of(state.awake[rank + 4]));
      const std::size_t known = count;
      if (edges.size() < count + links.size()) edges.resize(count + links.size() + count / 2);
      // Which pairs are near cannot be predicted, so that is no branch.
      for (const auto& [other, pair] : links) {
        if (ranks_[other] < rank) continue;
        edges[count] = {rank, ranks_[other], pair};
        count += near.is_near(pair) ? 1 : 0;
      }
      places_[rank].pair_count = count - known;
      if (!has_ties) continue;
      for_partners(model, state, body, [&](BodyId partner) {
        if (partner < body || ranks_[partner] == kNone) return;
        if (edges.size() == count) edges.resize(2 * count + 1);
        edges[count++] = {rank, ranks_[partner]};
      });
    }
    edges.resize(count);
  });
}

// Takes the borders out of the edges.
void Islands::join_bodies(const State& state, bool has_supports) {
  found_borders_.resize(edges_.size());
  parallel_tasks(edges_.size(), [&](std::size_t chunk) {
    found_borders_[chunk].clear();
    for (auto& [rank, other_rank, pair] : edges_[chunk]) {
      if (other_rank == kNone) continue;
      const bool moves = has_supports && supports_.is_moving(rank);
      if (moves == (has_supports && supports_.is_moving(other_rank))) {
        if (!moves) sets_.join_shared(rank, other_rank);
        continue;
      }
      found_borders_[chunk].push_back(
          {state.awake[moves ? rank : other_rank], state.awake[moves ? other_rank : rank], pair});
      --places_[rank].pair_count;
      pair = kNone;
    }
  });
  borders_.clear();
  for (const std::vector<Border>& chunk : found_borders_) borders_.insert(borders_.end(), chunk.begin(), chunk.end());
}

void Islands::number_islands() {
  body_starts_.assign(1, 0);
  pair_starts_.assign(1, 0);
  for (std::uint32_t rank = 0; rank < places_.size(); ++rank) {
    const std::uint32_t root = sets_.root_of(rank);
    if (root == rank) {
      body_starts_.push_back(0);
      pair_starts_.push_back(0);
    }
    Place& place = places_[rank];
    place.island = root == rank ? body_starts_.size() - 2 : places_[root].island;
    place.node = body_starts_[place.island + 1]++;
    place.first_pair = pair_starts_[place.island + 1];
    pair_starts_[place.island + 1] += place.pair_count;
  }
  for (const Border& border : borders_) ++pair_starts_[island_of(border.moving) + 1];
  std::partial_sum(body_starts_.begin(), body_starts_.end(), body_starts_.begin());
  std::partial_sum(pair_starts_.begin(), pair_starts_.end(), pair_starts_.begin());
}

void Islands::build(const Model& model, const State& state, const NearPairs& near, bool parts_supports) {
  ranks_.resize(state.bodies.size(), kNone);
  for (const BodyId body : bodies_) ranks_[body] = kNone;
  for (std::uint32_t rank = 0; rank < state.awake.size(); ++rank) ranks_[state.awake[rank]] = rank;
  places_.resize(state.awake.size());
  find_edges(model, state, near);
  sets_.reset(state.awake.size());
  const bool has_supports = parts_supports && supports_.begin(model, state);
  if (has_supports) supports_.grow(model, state, near, ranks_, edges_, sets_);
  join_bodies(state, has_supports);
  number_islands();

  bodies_.resize(state.awake.size());
  pairs_.resize(pair_starts_.back());
  parallel_chunks(state.awake.size(), kEdgeChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    const IslandEdge* edge = edges_[chunk].data();
    for (std::size_t rank = begin; rank < end; ++rank) {
      const Place& place = places_[rank];
      bodies_[body_starts_[place.island] + place.node] = state.awake[rank];
      for (std::uint32_t k = 0; k < place.pair_count; ++edge) {
        if (edge->pair != kNone) pairs_[pair_starts_[place.island] + place.first_pair + k++] = edge->pair;
      }
    }
  });
  if (borders_.empty()) return;
  std::vector<std::uint32_t> ends(pair_starts_.begin() + 1, pair_starts_.end());
  for (const Border& border : borders_) pairs_[--ends[island_of(border.moving)]] = border.pair;
}

}  // namespace kiln
