// The step of an island on which a cue falls. It is cut at each such cue into spans, and a span is an ordinary step of
// the bodies that are present, free and awake in it. Other islands are not cut, so no bit of them changes.
#pragma once

#include "core/base/disjoint_sets.h"
#include "core/rigid/island/island_step.h"
#include "core/world/cues.h"
#include "core/world/span_clusters.h"

namespace kiln {

// Holds scratch memory only.
class CuedStepper {
 public:
  struct Result {
    double woke_at = kInfinity;  // or the island's start; infinite if the body has slept through the step
    double needed_margin = 0;
    bool knew_neighbours = true;  // only a new one would change the outcome
  };

  // Takes the place of IslandStepper::step. Returns false, having done nothing, if no cue bears on the island.
  bool step(const InnerCues& cues, Island& island, IslandStepper& stepper, const IslandStepOptions& options);

  const Result& result(std::size_t node) const { return results_[node]; }
  bool met_scene_cue() const { return met_scene_cue_; }  // and not only a force that woke a sleeper

 private:
  void find_cuts(const InnerCues& cues, const Island& island);
  void choose_bodies(const InnerCues& cues, const Island& island, double time);
  void load_span(const Island& island, double from, double to);
  void load_span_pairs(const Island& island);
  void load_span_joints(const Island& island);
  void store_span(const IslandStepper& stepper, Island& island);

  std::vector<double> cuts_;  // rising; the last is the end of the step
  bool met_scene_cue_ = false;
  std::vector<Result> results_;             // by node
  std::vector<BodyState> first_bodies_;     // by node: as the search for contacts saw them
  std::vector<std::uint32_t> span_nodes_;   // by node: the body's node in the span, or kNone
  std::vector<std::uint32_t> span_joints_;  // by joint of the span: its index in the island
  std::vector<BodyId> span_ids_;
  std::vector<double> first_deviations_;  // by node of the span: how far off its path it began
  Island span_;
  SpanClusters clusters_;
  DisjointSets sets_;
};

}  // namespace kiln
