// Glue that a scene directs: holds that end, and releases. Each is a discontinuity of its island, so it falls on the
// start of a substep.
#pragma once

#include "core/rigid/island/island.h"

namespace kiln {

// When the island must next stop for its glue: for a hold that ends after `after`, or for a release.
double next_bond_cue(const Island& island, double after);

// Lets go the bonds that are due, and has the stresses found anew where a hold has ended since `after`.
void take_bond_cues(Island& island, double after);

// Whether a chunk has come loose and is still kept whole. Nothing would wake it when that ends, so it must not sleep.
bool has_loosening_chunk(const Island& island);

}  // namespace kiln
