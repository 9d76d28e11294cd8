// Judges a bake by the outcomes that its scene asks for.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/frame/shot.h"
#include "core/scene/keywords.h"
#include "core/scene/outcomes.h"
#include "core/world/report.h"
#include "io/check/object_tally.h"

namespace kiln {

struct OutcomeResult {
  OutcomeType type = OutcomeType::kAsleep;
  std::string claim;
  std::string miss;  // what happened instead, by body and frame; empty if the outcome was met

  bool met() const { return miss.empty(); }
};

// What came of a bake.
struct Outcomes {
  std::vector<OutcomeResult> claims;  // one for each that the scene wants
  ObjectTally objects;
};

// Judges outcomes from frames alone, so a bake and its cache get the same verdicts. The scene must outlive it.
class OutcomeWatch {
 public:
  OutcomeWatch(std::vector<WantedOutcome> wanted, const SceneDescription& scene, std::span<const Target> targets = {});

  const std::vector<WantedOutcome>& wanted() const { return wanted_; }

  void add(const Frame& frame, const Shot& shot);

  // After the last frame. Frames do not say which bodies overlap, nor how targets fared, so that comes from the report.
  Outcomes results(const Report& report = {}) const;

 private:
  void watch_for_losses(const Frame& frame);
  std::string awake_in(const Frame& frame, const Shot& shot, const WantedOutcome& outcome) const;
  std::string outside_in(const Frame& frame, const Shot& shot, const WantedOutcome& outcome) const;
  std::string losses(const WantedOutcome& outcome) const;
  std::string excess_overlap(const WantedOutcome& outcome, const Extreme& deepest) const;
  std::string named(BodyId first, std::size_t count) const;

  std::vector<WantedOutcome> wanted_;
  const SceneDescription& scene_;
  std::span<const Target> targets_;
  std::vector<std::string> misses_;  // by outcome, as of the last frame that bears on it
  std::vector<double> lost_in_;      // by body: a frame's number, or infinity
  std::string lost_deformable_;      // the first, as a miss
  Extreme overlap_;
  ObjectTally objects_;
  std::int64_t samples_ = 0;
};

// "missed the outcome ...: ..." for each that was missed.
std::vector<std::string> misses_of(const Outcomes& outcomes);

}  // namespace kiln
