// What the two ways of breaking bonds, cracking and spalling, have in common.
#pragma once

#include "core/rigid/glue/glue_layer.h"
#include "core/rigid/island/island.h"

namespace kiln {

// What is to be added to the loads of one of an island's clusters. A level is a share of it, and so also a time, as a
// share of kLoadSmoothing.
struct AddedLoad {
  std::uint32_t cluster = 0;
  std::vector<Wrench> loads;          // as in ClusterState; may be empty
  std::vector<Twist> slips;           // as for ElasticFrame::stresses
  bool is_sudden = true;              // or else it has always been there
  std::vector<std::uint32_t> struck;  // the pieces that a sudden load falls on; raise_loads finds them
};

struct BorneLoad {
  bool splits = false;  // so the island has new clusters and pairs, and the rest of the load must be found anew
  double share = 1;     // of the load, that the glue took until then
};

// How far a blow is felt within kLoadSmoothing. 300 m/s is about the speed of a bending wave of 100 Hz in concrete that
// is 0.15 m thick.
inline double wave_reach(const RigidModel& model) { return 300 * kLoadSmoothing / metres_in(model.scene.unit); }

std::vector<Wrench> loads_at(const ClusterState& state, const AddedLoad& added, double level);

void log_break(Island& island, const IslandCluster& cluster, const Seam& seam, const SeamStress& stress, double time);

// The clusters that are left of one when its seams have changed. Unless `loads` are given, by piece, they have none: a
// split releases the stress, and what went on bearing the blow that made it would crumble to dust.
std::vector<ClusterState> parts_of(const ClusterState& state, std::vector<Seam> seams, double time,
                                   std::vector<Wrench> loads = {});

}  // namespace kiln
