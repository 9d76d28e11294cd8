// The glued clusters of a state: see rigid/glue. An island splits its own; all other changes are made here.
#pragma once

#include "core/rigid/glue/cluster.h"
#include "core/world/world.h"

namespace kiln {

// Gives all the glued bodies of a new state their clusters.
void form_clusters(const Model& model, State& state);

// Forms anew, and wakes, the clusters of the bodies that these cues have brought in, taken out or released.
void reform_clusters(const Model& model, State& state, std::span<const Cue> cues, StepLog& log);

// Marks the bonds that broke in these events.
void note_broken_bonds(const Model& model, State& state, std::span<const Event> events);

// For Island::find_inner_pairs.
InnerPairFinder inner_pair_finder(const Model& model, State& state);

// All that a checkpoint needs of a cluster.
struct SavedCluster {
  std::vector<BodyId> pieces;
  std::vector<Seam> seams;
  std::vector<BearingPoint> bearings;
  std::vector<Wrench> loads, solved_loads;
  double utilisation = 0, paid_at = 0;
  bool is_solved = false;
};

std::vector<SavedCluster> saved_clusters(const State& state);

// Replaces the state's clusters. Returns false if these are not of its scene.
bool restore_clusters(const Model& model, std::span<const SavedCluster> clusters, State& state);

}  // namespace kiln
