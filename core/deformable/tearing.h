#pragma once

#include "core/deformable/item.h"

namespace kiln {

// Splits a vertex across each thread that is stretched past the cloth's limit, the worst first. A tear runs by at most
// one triangle in a step, so that the stress has time to move. Returns whether it tore; it has then been rebuilt.
bool tear_where_overstrained(Item& item);

}  // namespace kiln
