// Tells the bodies that move from those that only bear them.
//
// A die that tumbles on a table reaches no further than the table, however much else stands on it. So bodies that move
// are stepped in islands of their own, against supports that are taken to be immovable. The supports then take their
// step under the loads of those islands. One that moves after all is marked as disturbed, and the step is taken again
// with it among the moving. So a guess here decides the cost of a step, and not its outcome.
#pragma once

#include "core/base/disjoint_sets.h"
#include "core/world/near_pairs.h"

namespace kiln {

// Two bodies that are near or tied, by their ranks among those that are awake. The second may be kNone, for one that is
// not dynamic.
struct IslandEdge {
  std::uint32_t rank = 0, other_rank = kNone;
  PairId pair = kNone;  // kNone for a joint or a spring
};

class Supports {
 public:
  // Sorts the awake bodies by their speed. Returns false if none can be the support of another.
  bool begin(const Model& model, const State& state);

  // Joins the sets of the moving bodies along `edges`, and with them all that they cannot treat as immovable.
  void grow(const Model& model, const State& state, const NearPairs& near, std::span<const std::uint32_t> ranks,
            std::span<const std::vector<IslandEdge>> edges, DisjointSets& sets);

  bool is_moving(std::uint32_t rank) const { return paces_[rank] == Pace::kMoving; }

 private:
  enum class Pace : std::uint8_t { kResting, kSlow, kMoving };
  struct Tally {
    double mass = 0;
    std::uint32_t struck = 0, disturbed = 0;  // bodies: lately, and in this step
    // Keys and motors must feel all that resists them, and what was placed in an overlap must part from both sides.
    bool needs_all = false;
  };

  static Tally tally_of(const Model& model, const State& state, BodyId body);
  static void add(Tally& total, const Tally& more);
  static bool can_bear(const Model& model, const State& state, const IslandEdge& edge, const Tally& moving);
  void spread_motion(DisjointSets& sets);
  void add_edges(const Model& model, const State& state, const NearPairs& near, std::span<const std::uint32_t> ranks,
                 std::uint32_t rank);

  std::vector<Pace> paces_;                             // by rank
  std::vector<Tally> tallies_;                          // by rank, for the root of each set
  std::vector<std::uint32_t> next_in_set_;              // by rank
  std::vector<std::vector<IslandEdge>> edges_at_rest_;  // in chunks, with the resting end second
  std::vector<IslandEdge> frontier_, borne_;
};

// Whether a support that was stepped from `before` to `after` has kept as still as its island took it to.
bool has_kept_still(const Model& model, BodyId body, const Pose& before, const Pose& after, double dt);

}  // namespace kiln
