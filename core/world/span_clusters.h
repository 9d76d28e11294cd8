// The glue of an island whose step is cut into spans; see cued_step.h. The island's clusters take in every piece and
// anchor that is there at any time in the step, and each span gets the parts of those that are there in it.
#pragma once

#include "core/rigid/glue/cluster.h"
#include "core/rigid/island/island.h"

namespace kiln {

// Holds scratch memory only.
class SpanClusters {
 public:
  // Finds the clusters that a cue changes, and gives the island the pairs within them.
  void begin(Island& island);

  // For a span that has its bodies and pairs. `is_present` tells the bodies that are there in it.
  void load(const Island& island, const std::function<bool(BodyId)>& is_present, Island& span);

  // Gives the island the pairs that the span's splits have made.
  void store(const Island& span, Island& island) const;

 private:
  std::vector<bool> is_cued_;  // by cluster of the island
  std::size_t loaded_pairs_ = 0;
};

}  // namespace kiln
