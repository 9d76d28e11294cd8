// Solves for the pressure that makes the air incompressible, by conjugate gradients with a multigrid preconditioner
// (McAdams, Sifakis and Teran 2010). The levels halve each tile, down to one cell. Beyond the tiles the pressure is 0.
#pragma once

#include <memory>

#include "core/air/tiles.h"

namespace kiln::air {

// The open share of each face of a tile's cells. Along its axis, a tile has nine.
struct TileFaces {
  static constexpr int kCount = (kTileWidth + 1) * kTileWidth * kTileWidth;

  std::array<std::array<float, kCount>, 3> open;
  TileOf<float> vents;  // by cell: an opening, as large as so many faces, to air at the pressure 0

  // Of the face on the low side of that cell, which may be one beyond the tile along the axis.
  static constexpr int index(int axis, int x, int y, int z) {
    const int width = kTileWidth + (axis == 0 ? 1 : 0), height = kTileWidth + (axis == 1 ? 1 : 0);
    return x + width * (y + height * z);
  }
};

using Scalars = std::vector<TileOf<float>>;  // by tile, and one more that stays 0

// Holds only scratch memory.
class PoissonSolver {
 public:
  PoissonSolver();
  ~PoissonSolver();

  // Finds p, of which the differences across each cell's faces, times their open shares, and across its vent add up to
  // `sources`. `faces` are by tile, and null where all are open. It improves on the `pressure` that it is given, and
  // uses `sources` up.
  void solve(const Tiles& tiles, std::span<const TileFaces* const> faces, Scalars& sources, Scalars& pressure);

 private:
  struct Levels;
  std::unique_ptr<Levels> levels_;
};

}  // namespace kiln::air
