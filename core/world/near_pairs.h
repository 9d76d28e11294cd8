// Runs the broad and narrow phases for a step, and spreads waking through whatever is near.
#pragma once

#include "core/world/world.h"

namespace kiln {

class NearPairs {
 public:
  // Forgets the last step.
  void begin_step();

  // Finds the contacts of the pairs of `bodies`, which are awake, but for those already found near. Sleepers
  // that are near one wake, join `bodies` and are treated alike.
  void find(const Model& model, State& state, double dt, std::vector<BodyId>& bodies, StepLog& log);

  // Whether the pair has been found near in this step.
  bool is_near(PairId pair) const { return near_in_[pair] == step_; }

  void drop(PairId pair) { near_in_[pair] = 0; }  // it no longer counts as that

  // Whether the last search found the body near something new.
  bool has_new_neighbour(BodyId body) const { return gained_in_[body] == search_; }

 private:
  struct Due {
    BodyId body, other;
    PairId pair;
  };
  struct Searched {
    std::uint64_t wave = 0;
    const ClusterState* cluster = nullptr;  // as of that wave
  };
  struct alignas(64) Found {
    std::vector<BodyId> sleepers;
    std::vector<PairId> parted;
    std::vector<Due> due;  // the first due_count
    std::size_t due_count = 0;
    Boxed<PairState> spare;  // for the next pair that turns out to be near
    std::vector<Contact> contacts;
    Boxed<WarmStartBackups> backups;  // pairs point to it
  };

  void list_due_pairs(const Model& model, const State& state, BodyId body, Found& found) const;
  void collide_due_pairs(const Model& model, State& state, double dt, Found& found);
  void collide(const Model& model, State& state, const Due& due, double dt, Found& found);

  std::vector<Found> found_;  // by chunk
  std::uint64_t search_ = 0, wave_ = 0;
  std::uint16_t step_ = 0;                // it wraps round
  std::vector<std::uint16_t> near_in_;    // by pair
  std::vector<Searched> searched_;        // by body
  std::vector<std::uint64_t> gained_in_;  // by body
};

}  // namespace kiln
