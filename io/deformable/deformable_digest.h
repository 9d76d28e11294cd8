#pragma once

#include "core/scene/deformables.h"

namespace kiln {

// Of how an item's points are numbered and joined. A stored state can only be given to an item with the same.
std::string connections_digest(const DeformableDescription& item);

}  // namespace kiln
