// Tells when bodies enter and leave triggers. It changes nothing that is simulated.
#pragma once

#include "core/world/world.h"

namespace kiln {

class TriggerWatch {
 public:
  explicit TriggerWatch(const Model& model) : model_(model) {}

  void before_step(const State& state);
  void after_step(const State& state, std::vector<Event>& events);

 private:
  friend struct SavedFields;

  using Pair = std::array<BodyId, 2>;  // a trigger and a body

  bool senses(const Trigger& trigger, BodyId body) const;
  bool overlaps_at(const State& state, const Pair& pair, double share) const;
  bool follow(const State& state, const Pair& pair, bool is_inside, std::vector<Event>& events) const;

  const Model& model_;
  std::vector<Pair> inside_;  // sorted

  // As the step began.
  double start_ = 0;
  std::vector<std::optional<Pose>> poses_;  // by body; none if it was absent
};

}  // namespace kiln
