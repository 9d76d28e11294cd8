// Fills a solid with tetrahedra: those of a lattice that lie mostly inside it, with their outer points then drawn to
// its surface for as long as they keep a good shape. A box is filled exactly.
#pragma once

#include <optional>

#include "core/mesh/tetrahedra/solid_mesh.h"

namespace kiln {

inline constexpr double kMostSolidCells = 100'000;  // of five tetrahedra each

// The surface must be closed and wound outward, and its shells may overlap. Without a cell size, about 200 cells fill
// the solid. Throws InputError if it has no volume, or would take too many cells.
SolidMesh tetrahedralize(TriangleMesh surface, std::optional<double> cell_size = std::nullopt);

}  // namespace kiln
