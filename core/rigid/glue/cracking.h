// Breaks bonds as a load rises, in the manner of a sequentially linear analysis: the load is raised until a bond
// reaches its strength, the worst bonds break, and the stresses are found again. That stops when a cluster splits,
// since the loads then change.
//
// Those stresses are static, but a blow that is far too strong breaks the glue near it before the rest has felt it. So
// the order of breaking also allows for the time that a wave takes to reach each bond.
#pragma once

#include "core/rigid/glue/cluster.h"
#include "core/rigid/island/island.h"

namespace kiln {

// What is to be added to the loads of one of an island's clusters.
struct AddedLoad {
  std::uint32_t cluster = 0;
  std::vector<Wrench> loads;  // as in ClusterState
  std::vector<Twist> slips;   // as for ElasticFrame::stresses
  bool is_sudden = true;      // or else it has always been there
};

struct BorneLoad {
  bool splits = false;  // so the island has new clusters and pairs, and the rest of the load must be found anew
  double share = 1;     // of the load, that the glue took until then
};

// A load that `is_trial` is only far more than glue can bear. If it splits nothing, it is taken off again.
BorneLoad raise_loads(Island& island, std::span<AddedLoad> added, bool is_trial = false);

}  // namespace kiln
