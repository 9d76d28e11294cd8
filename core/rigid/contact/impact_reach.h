// What takes part in one round of impacts: the pairs that are struck, and all that their bodies are jointed to or touch
// with no bounce. It is found by spreading from the bodies that the last round changed, at a cost that follows its
// size.
#pragma once

#include "core/rigid/contact/time_of_impact.h"
#include "core/rigid/island/node_links.h"

namespace kiln {

// Times count from the start of the substep. A body's path is its velocity in the island and its acceleration, moved by
// its shift.
class ImpactReach {
 public:
  struct Closing {
    double speed = 0;  // of approach, at the time of the round
    bool touching = false;
    bool is_struck = false;
  };

  // `accelerations` may be empty if no slice has any length.
  void begin(const Island& island, ImpactKinds kinds, std::span<const Twist> accelerations,
             std::span<const Twist> shifts);

  // Impacts between these times are taken next. Any body may have one.
  void begin_slice(const Island& island, double from, double to);

  // After a cluster has split.
  void note_new_pairs(const Island& island);

  // Returns whether there is another round. It looks at the bodies of the last.
  bool find_round(const Island& island);

  std::span<const std::uint32_t> nodes() const { return nodes_; }
  std::span<const std::uint32_t> pairs() const { return pairs_; }    // rising
  std::span<const std::uint32_t> joints() const { return joints_; }  // rising
  double fastest() const { return fastest_; }                        // of the round's impacts
  std::size_t links_reached() const { return links_reached_; }       // in any round since begin()

  // Bodies that the round connects take their impacts together, at the time of the earliest.
  double time_of(std::uint32_t node) const { return times_[node]; }
  Twist velocity_of(const Island& island, std::uint32_t node) const;  // at that time
  Closing closing_of(const Island& island, const IslandPair& pair, const Contact& contact) const;

 private:
  struct Struck {
    double time = 0;
    std::uint32_t pair = 0;
  };

  bool is_struck(const Island& island, const IslandPair& pair, const Contact& contact, double speed) const;
  Meeting meeting_in_slice(const Island& island, const IslandPair& pair, const Contact& contact) const;
  void look_at(const Island& island, std::uint32_t p);
  void spread(const Island& island, const Struck& first);
  bool take(std::uint32_t& taken_in);

  NodeLinks links_;
  ImpactKinds kinds_ = ImpactKinds::kAll;
  std::span<const Twist> accelerations_, shifts_;
  double from_ = 0, to_ = 0, fastest_ = 0, first_speed_ = 0;
  bool looks_everywhere_ = false;

  std::vector<Struck> struck_;
  std::vector<std::uint32_t> nodes_, pairs_, joints_;
  std::vector<double> times_;  // by node
  // The last round in which each was looked at, found struck or taken.
  std::vector<std::uint32_t> pair_seen_in_, pair_struck_in_, pair_taken_in_, joint_taken_in_, node_taken_in_;
  std::uint32_t round_ = 0;
  std::size_t links_reached_ = 0;
};

}  // namespace kiln
