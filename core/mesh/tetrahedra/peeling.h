#pragma once

#include "core/mesh/tetrahedra/solid_mesh.h"

namespace kiln {

// Takes off the tetrahedra that lie nearly flat on the boundary or are squeezed there, where that leaves it a proper
// surface. Returns whether there were any. Points may be numbered anew.
bool peel_flat_tetrahedra(SolidMesh& mesh);

}  // namespace kiln
