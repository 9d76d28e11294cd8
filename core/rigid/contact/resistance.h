// Rolling and spinning resistance. Real bodies touch over a small patch and not at a point, and the patch passes on a
// torque. It is the only thing that slows a body which rolls or turns on the spot.
#pragma once

#include "core/rigid/island/island.h"

namespace kiln {

// Sets each pair's `resistance` for this step, from its surface and from the loads of the last step.
void find_resistances(Island& island);

}  // namespace kiln
