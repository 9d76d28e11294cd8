#pragma once

#include "core/rigid/island/island.h"

namespace kiln {

// The longest substep that follows the contact of a cylinder which wobbles on its rim. That contact runs round faster
// than the cylinder itself turns.
double rim_substep_limit(const Island& island);

}  // namespace kiln
