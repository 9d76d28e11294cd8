// The scene's timeline of cues, and its kill bounds.
#pragma once

#include <map>

#include "core/world/world.h"

namespace kiln {

// Makes bodies appear, vanish, wake and come free, if their time has come.
void take_cues(const Model& model, State& state, StepLog& log);

// The same for cues that are not the scene's.
void take_cues(const Model& model, State& state, std::span<const Cue> cues, StepLog& log);

// Those of the model's cues that fall between the state's time and `until`, and on neither.
std::span<const Cue> cues_within(const Model& model, const State& state, double until);

// The cues that fall inside one step. For the search for contacts, and for making islands, every body counts as present
// and awake if it is so at any time in the step. CuedStepper then holds each back until its time.
class InnerCues {
 public:
  // Lets the bodies that will appear enter, so that those with keys are placed with the rest.
  void admit(const Model& model, State& state, double until);
  // Wakes all that the cues will set moving. `forced` are the sleepers that a force will reach, each with its time.
  void begin(const Model& model, State& state, std::span<const Cue> forced, StepLog& log);
  // Once the step is in the state: takes out the bodies that have vanished, and logs the cues.
  void finish(const Model& model, State& state, StepLog& log);
  void clear();

  bool empty() const { return cues_.empty() && wake_times_.empty(); }
  std::span<const Cue> cues() const { return cues_; }

  // When an awake body wakes of itself: -infinity if it is no sleeper, and infinity if only a neighbour can wake it.
  double wake_time(BodyId body) const;

 private:
  std::span<const Cue> cues_;
  std::vector<Cue> taken_;          // the entries and releases
  std::vector<BodyId> wide_awake_;  // rising: those that need no waking
  std::map<BodyId, double> wake_times_;
};

}  // namespace kiln
