#pragma once

#include "core/build/fracture/cracked_solid.h"
#include "core/collision/convex.h"

namespace kiln {

// By piece, and about its centre of mass: a few hulls that follow it. Cracks are jagged, so the hulls of neighbours are
// cut back until they only touch, and so they are from the `obstacles`.
std::vector<Shape> piece_colliders(std::span<const CrackedPiece> pieces, double spacing,
                                   std::span<const Convex> obstacles);

}  // namespace kiln
