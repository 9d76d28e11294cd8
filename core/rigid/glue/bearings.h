// A held cluster gets no contact forces from what else is immovable, since neither side can move. But it may rest on
// such a body, as a deck does on a pier that it is not glued to. Each point of that contact is a bearing: a seam that
// is cracked from the start, and so takes its share of the load in the elastic solve.
#pragma once

#include "core/rigid/island/island.h"

namespace kiln {

// Gives each held cluster the bearings of the bodies that it now touches, if those have changed.
void update_bearings(Island& island);

}  // namespace kiln
