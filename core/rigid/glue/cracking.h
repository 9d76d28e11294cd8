// Breaks bonds as a load rises, in the manner of a sequentially linear analysis: the load is raised until a bond
// reaches its strength, the worst bonds break, and the stresses are found again. That stops when a cluster splits,
// since the loads then change.
//
// Those stresses are static, but a blow that is far too strong breaks the glue near it before the rest has felt it. So
// the order of breaking also allows for the time that a wave takes to reach each bond.
#pragma once

#include "core/rigid/glue/bond_breaks.h"

namespace kiln {

// A load that `is_trial` is only far more than glue can bear. If it splits nothing, it is taken off again.
BorneLoad raise_loads(Island& island, std::span<AddedLoad> added, bool is_trial = false);

}  // namespace kiln
