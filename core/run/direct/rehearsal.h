// The rigid bodies of a run alone, from some state on. They take the very steps that the run would.
#pragma once

#include "core/run/direct/script.h"

namespace kiln {

// Chosen: with more bodies than this awake beside the one that is steered, a trial is only a forecast.
inline constexpr std::ptrdiff_t kFewOthers = 8;

class Rehearsal {
 public:
  // The targets must outlive it.
  Rehearsal(const Model& model, State state, std::span<const Target> targets);

  // Measures the targets that are due, and takes a step. Throws StepFailure.
  StepLog step();
  bool is_over() const { return state_.time - model_.instant() > last_time_; }

  double work() const { return work_; }  // so far: the awake bodies of each step, added up

  const Model& model() const { return model_; }
  const State& state() const { return state_; }
  const std::vector<TargetMiss>& misses() const { return misses_; }  // by target; none for those already past

  // Goes on to the last target, which must all be of one body. With many bodies awake, it leaves out those that are far
  // from that body, and the answer is only a forecast. Shares nothing with the state that it was copied from.
  // Returns false if that takes more than `most_work`.
  bool forecast(double most_work);

 private:
  bool leave_out_the_far(BodyId hero);
  bool is_slower(BodyId body, double share) const;  // than that share of its natural speed

  const Model& model_;
  State state_;
  std::span<const Target> targets_;
  double last_time_ = 0, work_ = 0;
  std::vector<TargetMiss> misses_;
  bool is_thinned_ = false;
  StageClock clock_;
  Stepper stepper_{model_, clock_};
};

}  // namespace kiln
