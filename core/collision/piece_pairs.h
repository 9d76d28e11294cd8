// Finds the pieces of two bodies whose bounds come near each other.
#pragma once

#include "core/collision/pair_memory.h"
#include "core/collision/proximity.h"

namespace kiln {

// Brings the list's clock up to the bodies' poses.
void add_travel(const Placement& a, const Placement& b, PieceList& list);

// Makes the list anew, for bodies that move by up to `motion` against each other in the step. Entries that stay keep
// what they know. Returns whether it has only those on the expected paths, though others may be near.
bool list_pieces(const Placement& a, const Placement& b, const ContactQuery& query, double motion, PieceList& list);

}  // namespace kiln
