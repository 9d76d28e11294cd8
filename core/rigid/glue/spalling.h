// Spalling: a blow so hard that it tears a piece out before a wave has crossed that piece. Its neighbours have not yet
// moved, so the stresses follow from its own bonds alone, at a cost that does not depend on the size of its cluster.
#pragma once

#include "core/rigid/glue/bond_breaks.h"

namespace kiln {

// If it tears nothing out, it changes nothing. The loads must have been relieved. A cluster that `is_waiting`, by place
// in `added`, will get no other solve now, so there the blow may take all of kLoadSmoothing.
BorneLoad spall(Island& island, std::span<const AddedLoad> added, const std::vector<bool>& is_waiting);

}  // namespace kiln
