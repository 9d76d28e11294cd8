// A body that left its speculative margin may have missed a contact. In a crowd it seldom has, as its neighbours went
// with it, and looking costs far less than taking the step of them all again.
#pragma once

#include "core/world/islands.h"

namespace kiln {

// An attempt at a step, and a search since then with the margins that it turned out to need.
struct AttemptedStep {
  const Model& model;
  const State& start;
  std::span<const BodyState> stepped;  // by body
  const Islands& islands;
  const NearPairs& near;
  double dt = 0;

  // Whether the body's true path comes near another island, or leads deeper into anything than can be recovered from.
  bool missed_contact(BodyId body) const;
};

}  // namespace kiln
