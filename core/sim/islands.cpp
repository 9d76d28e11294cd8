#include "core/sim/islands.h"

#include <numeric>

#include "core/base/parallel.h"

namespace kiln {

BodyId Islands::root_of(BodyId body) {
  while (places_[body].parent != body) body = places_[body].parent = places_[places_[body].parent].parent;
  return body;
}

void Islands::join(BodyId a, BodyId b) {
  if (places_[b].parent == kNone) return;
  a = root_of(a), b = root_of(b);
  places_[std::max(a, b)].parent = std::min(a, b);
}

void Islands::build(const Model& model, const State& state, const NearPairs& near) {
  places_.resize(state.bodies.size());
  for (const BodyId body : bodies_) places_[body].parent = kNone;
  for (const BodyId body : state.awake) places_[body].parent = body;

  constexpr std::size_t kChunk = 256;
  edges_.resize(chunk_count(state.awake.size(), kChunk));
  parallel_chunks(state.awake.size(), kChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    edges_[chunk].clear();
    for (const BodyId body : std::span(state.awake).subspan(begin, end - begin)) {
      for (const auto& [other, pair] : state.broad_phase.links_of(body)) {
        if ((other > body || places_[other].parent == kNone) && near.is_near(pair))
          edges_[chunk].push_back({body, other, pair});
      }
    }
  });
  for (const std::vector<Edge>& chunk : edges_) {
    for (const Edge& edge : chunk) join(edge.body, edge.other);
  }
  for (std::size_t i = 0; !(model.scene.springs.empty() && model.scene.joints.empty()) && i < state.awake.size(); ++i) {
    for_partners(model, state, state.awake[i], [&](BodyId partner) { join(state.awake[i], partner); });
  }

  body_starts_.assign(1, 0);
  for (const BodyId body : state.awake) {
    const BodyId root = root_of(body);
    if (root == body) body_starts_.push_back(0);
    Place& place = places_[body];
    place.island = root == body ? body_starts_.size() - 2 : places_[root].island;
    place.node = body_starts_[place.island + 1]++;
  }
  std::partial_sum(body_starts_.begin(), body_starts_.end(), body_starts_.begin());
  bodies_.resize(state.awake.size());
  for (const BodyId body : state.awake) bodies_[body_starts_[island_of(body)] + node_of(body)] = body;

  pair_starts_.assign(body_starts_.size(), 0);
  for (const std::vector<Edge>& chunk : edges_) {
    for (const Edge& edge : chunk) ++pair_starts_[island_of(edge.body) + 1];
  }
  std::partial_sum(pair_starts_.begin(), pair_starts_.end(), pair_starts_.begin());
  cursors_ = pair_starts_;
  pairs_.resize(pair_starts_.back());
  for (const std::vector<Edge>& chunk : edges_) {
    for (const Edge& edge : chunk) pairs_[cursors_[island_of(edge.body)]++] = edge.pair;
  }
}

}  // namespace kiln
