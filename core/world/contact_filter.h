// Lets a program outside the engine turn the contacts of a pair off, for one step at a time.
#pragma once

#include <functional>
#include <set>

#include "core/world/near_pairs.h"

namespace kiln {

// Whether a pair that is near may collide. It is asked once in a step, on one thread, in the order of the bodies.
using ContactFilter = std::function<bool(const State&, PairId)>;

// One that refuses just these pairs, which must outlive it.
ContactFilter filter_out(const std::vector<BodyPair>& pairs);

class FilteredPairs {
 public:
  ContactFilter filter;

  // Takes those that it refuses out of the near pairs of `bodies`.
  void ask(State& state, std::span<const BodyId> bodies, NearPairs& near);
  // Lets them collide again. Any overlap that they have by then is parted gently.
  void end_step(const Model& model, State& state);

 private:
  std::set<std::pair<BodyId, BodyId>> asked_;
  std::vector<BodyPair> refused_;
};

}  // namespace kiln
