// A blow that knocks a chunk off is often a hundred times what its landing is, so no strength could both bear the one
// and yield to the other. A chunk is therefore kept whole until shortly after the first of its bonds has broken.
#pragma once

#include "core/rigid/glue/cluster.h"

namespace kiln {

// Sets the end of that for each chunk that has lost a bond at `time`, or has none left to lose. A lost bond is a crack
// among the seams, or else its piece is marked in `has_lost_bond`, which is by piece.
void loosen_chunks(const SceneDescription& scene, std::span<Seam> seams, const std::vector<bool>& has_lost_bond,
                   double time);

}  // namespace kiln
