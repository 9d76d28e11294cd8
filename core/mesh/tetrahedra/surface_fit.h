#pragma once

#include "core/mesh/tetrahedra/solid_mesh.h"
#include "core/mesh/tetrahedra/surface_samples.h"

namespace kiln {

// Moves the mesh's points so that its boundary follows the surface and its volume is the wanted one, as far as that
// leaves every tetrahedron a good shape. Those that this flattens are taken off. A mesh that fits already is left as it
// is.
void fit_to_surface(std::span<const SurfaceSample> samples, const SurfaceIndex& surface, SolidMesh& mesh);

}  // namespace kiln
