// Cuts a solid along cracks of any form. Seeds that mirror each other across a crack have it for the face between their
// Voronoi cells, as in Abdelkader et al. 2020, "VoroCrust: Voronoi Meshing Without Clipping". A piece is the union of
// the cells of its seeds, so the pieces fill the solid exactly.
#pragma once

#include "core/geometry/mass_properties.h"

namespace kiln {

struct CrackSeed {
  Vec3 point;
  std::uint32_t label = 0;  // of the piece that it is in
};

struct CrackedPiece {
  std::uint32_t label = 0;  // several may have one
  MassProperties mass;      // in the frame of the whole
  Shape display;            // one closed mesh about its centre of mass, with its inner faces and a render mesh
};

struct CrackFace {
  std::uint32_t a = 0, b = 0;  // pieces
  Vec3 centre;
  Vec3 area;  // along the normal, from a to b
};

struct CrackedSolid {
  std::vector<CrackedPiece> pieces;  // the largest first
  std::vector<CrackFace> cracks;
};

// The shape is as for `fracture`. A piece with less than `least_volume` becomes part of its neighbour.
CrackedSolid cut_along_cracks(const Shape& shape, const Shape& display, std::span<const CrackSeed> seeds,
                              double least_volume, std::uint32_t inner_material);

}  // namespace kiln
