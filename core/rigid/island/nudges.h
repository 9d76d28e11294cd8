// The changes of velocity by which bodies are steered to their targets; see run/direct.
#pragma once

#include "core/rigid/island/island.h"

namespace kiln {

// The time of the first that is later than `after` and bears on the island, or infinity.
double next_nudge(const Island& island, double after);

// Gives the island those that are later than `after`, up to `until`. Returns whether there were any.
bool apply_nudges(Island& island, double after, double until);

}  // namespace kiln
