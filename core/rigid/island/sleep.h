// Sleep (deactivation): deciding that an island is at rest. It slows nothing, so what nothing would stop stays awake.
#pragma once

#include "core/rigid/island/island.h"

namespace kiln {

// A body is at rest under this share of its natural speed, which is 2.2 m/s for half a metre.
inline constexpr double kStillSpeed = 1e-6;

// The state of the least still of the bodies.
Stillness stillness_of(const Island& island);

// Brings the bodies' stillness up to date after a step, in which each one's surface travelled `travelled`. Puts the
// island to sleep if it is held at rest.
void update_rest(Island& island, std::span<const double> travelled);

}  // namespace kiln
