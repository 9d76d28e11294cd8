// Sleep (deactivation): bringing islands to rest, and deciding that they are.
#pragma once

#include "core/rigid/island/island.h"

namespace kiln {

// The state of the least still of the bodies.
Stillness stillness_of(const Island& island);

// Damps the spin of an island in contact that has long been nearly still and is not gaining speed. Rigid round bodies
// would otherwise rock for ever. So it does that of a block that has long been pinched between two points of a heap.
void damp_rocking(Island& island);

// Brings the bodies' stillness up to date after a step, in which each one's surface travelled `travelled`. Puts the
// island to sleep if it is held at rest.
void update_rest(Island& island, std::span<const double> travelled);

}  // namespace kiln
