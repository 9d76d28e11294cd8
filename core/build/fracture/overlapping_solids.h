// A body whose parts or shells overlap is cut one solid at a time, and what overlaps within a cell stays one fragment.
#pragma once

#include "core/build/fracture/fracture.h"

namespace kiln {

// The shape's parts, with a mesh of its own for each shell of a mesh. A cavity stays with the shell around it.
std::vector<Part> separate_shells(const Shape& shape);

// Makes one fragment of each set that shares some volume, with the volume and centre of their union.
void join_overlapping(std::vector<Fragment>& fragments, bool keeps_pivot);

}  // namespace kiln
