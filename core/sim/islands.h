// Groups the awake bodies into islands: those that are near each other or joined by springs or joints. Static and keyed
// bodies join nothing, so an island's motion cannot depend on what lies elsewhere on the same floor.
#pragma once

#include "core/sim/near_pairs.h"

namespace kiln {

class Islands {
 public:
  void build(const Model& model, const State& state, const NearPairs& near);

  // Islands are ordered by their first body, and their bodies and pairs by id.
  std::size_t count() const { return body_starts_.size() - 1; }
  std::span<const BodyId> bodies_of(std::size_t island) const {
    return {bodies_.data() + body_starts_[island], bodies_.data() + body_starts_[island + 1]};
  }
  std::span<const PairId> pairs_of(std::size_t island) const {
    return {pairs_.data() + pair_starts_[island], pairs_.data() + pair_starts_[island + 1]};
  }

  std::span<const PairId> all_pairs() const { return pairs_; }

  std::uint32_t island_of(BodyId body) const { return places_[body].island; }
  // The body's place in its island, or kNone if it is not awake.
  std::uint32_t node_of(BodyId body) const { return places_[body].parent == kNone ? kNone : places_[body].node; }

 private:
  struct Place {
    BodyId parent = kNone;  // in the union-find forest; kNone for a body that is not awake
    std::uint32_t island = 0, node = 0;
  };
  struct Edge {
    BodyId body, other;
    PairId pair;
  };

  BodyId root_of(BodyId body);
  void join(BodyId a, BodyId b);

  std::vector<Place> places_;
  std::vector<std::vector<Edge>> edges_;  // in chunks
  std::vector<std::uint32_t> body_starts_{0}, pair_starts_, cursors_;
  std::vector<BodyId> bodies_;
  std::vector<PairId> pairs_;
};

}  // namespace kiln
