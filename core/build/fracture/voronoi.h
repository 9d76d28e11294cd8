#pragma once

#include <optional>

#include "core/build/fracture/grain.h"
#include "core/mesh/piece.h"

namespace kiln {

// One of the cells that fill given bounds, with no gap or overlap.
struct ConvexCell {
  std::vector<CuttingPlane> walls;  // towards its neighbours; the cell is below each
  Aabb bounds;
};

// For each seed, the points that are nearer to it than to any other. A distance along the grain counts for less. The
// seeds must be distinct, and inside the bounds.
std::vector<ConvexCell> voronoi_cells(std::span<const Vec3> seeds, const Aabb& bounds,
                                      const std::optional<WoodGrain>& grain = {});

Piece block_of(const Aabb& box);

// Cuts away what is above the plane.
void trim(Piece& piece, const CuttingPlane& plane);

// What trimming has left of a block.
ConvexCell cell_of(const Piece& block);

}  // namespace kiln
