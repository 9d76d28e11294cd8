// A held cluster is immovable, so no solve finds a force between it and something else that is. Where keys drive two
// such things against each other or apart, it is the glue that gives way.
#pragma once

#include "core/rigid/island/island.h"

namespace kiln {

// Breaks what keys would force in the coming `dt`: by a contact, by a joint, or by moving two anchors of one cluster
// differently. Where that would only press glue, which never breaks it, the pair overlaps and is logged as crushed.
void break_what_keys_force(Island& island, double dt);

}  // namespace kiln
