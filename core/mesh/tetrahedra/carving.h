#pragma once

#include "core/mesh/tetrahedra/lattice.h"
#include "core/mesh/tetrahedra/surface_samples.h"

namespace kiln {

// The tetrahedra of the lattice that are mostly inside the solid, those that its thin parts run through, and enough
// others that no two parts meet at only an edge or a point. The wanted volume is an estimate.
SolidMesh carve(const Lattice& lattice, const SurfaceIndex& solid, std::span<const SurfaceSample> samples);

}  // namespace kiln
