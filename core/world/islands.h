// Groups the awake bodies into islands: those that are near each other or joined by springs or joints. Static and
// keyframed bodies join nothing, so an island's motion cannot depend on what lies elsewhere on the same floor. Nor does
// a resting body join those that move on it; see supports.h.
#pragma once

#include "core/world/supports.h"

namespace kiln {

class Islands {
 public:
  // A pair between two islands. It belongs to that of the moving body.
  struct Border {
    BodyId moving = kNone, support = kNone;
    PairId pair = kNone;
  };

  // Without `parts_supports`, there are no borders.
  void build(const Model& model, const State& state, const NearPairs& near, bool parts_supports);

  std::span<const Border> borders() const { return borders_; }

  // Islands are ordered by their first body, and their bodies and pairs by id. Borders come last among the pairs.
  std::size_t count() const { return body_starts_.size() - 1; }
  std::span<const BodyId> bodies_of(std::size_t island) const {
    return {bodies_.data() + body_starts_[island], bodies_.data() + body_starts_[island + 1]};
  }
  std::span<const PairId> pairs_of(std::size_t island) const {
    return {pairs_.data() + pair_starts_[island], pairs_.data() + pair_starts_[island + 1]};
  }

  std::uint32_t island_of(BodyId body) const { return places_[ranks_[body]].island; }  // of an awake body
  // The body's place in that island, or kNone if it is not there.
  std::uint32_t node_in(std::size_t island, BodyId body) const {
    return ranks_[body] != kNone && places_[ranks_[body]].island == island ? places_[ranks_[body]].node : kNone;
  }
  // The body's place in its island, or kNone if it is not awake.
  std::uint32_t node_of(BodyId body) const { return ranks_[body] == kNone ? kNone : places_[ranks_[body]].node; }

 private:
  struct Place {
    std::uint32_t island = 0, node = 0;
    std::uint32_t first_pair = 0, pair_count = 0;  // of the island's, those that the body is the first awake one of
  };

  void find_edges(const Model& model, const State& state, const NearPairs& near);
  void join_bodies(const State& state, bool has_supports);
  void number_islands();

  std::vector<std::uint32_t> ranks_;                // by body: its index among those that are awake, or kNone
  std::vector<Place> places_;                       // by rank
  std::vector<std::vector<IslandEdge>> edges_;      // in chunks, by their first ranks
  std::vector<std::vector<Border>> found_borders_;  // in the same chunks
  std::vector<Border> borders_;
  Supports supports_;
  DisjointSets sets_;
  std::vector<std::uint32_t> body_starts_{0}, pair_starts_;
  std::vector<BodyId> bodies_;
  std::vector<PairId> pairs_;
};

}  // namespace kiln
