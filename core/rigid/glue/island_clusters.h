// Keeps an island's clusters, and its pairs, in step with its bodies.
#pragma once

#include "core/rigid/glue/cluster.h"
#include "core/rigid/island/island.h"

namespace kiln {

// Makes the island's clusters from its bodies, which must include all the pieces of each, and marks its inert pairs.
void load_clusters(Island& island);

// Makes this the cluster of its bodies, from the next load_clusters on.
void give_to_pieces(Island& island, ClusterState state);

// Gives the bodies their clusters as they now are.
void store_clusters(Island& island);

// What is left of one of the island's clusters.
struct ClusterSplit {
  std::uint32_t cluster = 0;
  std::vector<ClusterState> parts;
};

// Replaces clusters by their parts, and adds the contacts between those. The contacts of other pairs stay as they are.
void split_clusters(Island& island, std::span<ClusterSplit> splits);

}  // namespace kiln
