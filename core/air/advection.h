// Carries fields along with the air, by back and forth error compensation and correction (Kim, Liu, Llamas and
// Rossignac 2005, "FlowFixer"). It is of second order, so vortices and thin wisps last.
#pragma once

#include "core/air/tiles.h"

namespace kiln::air {

// The scene's wind at the corners of a tile, with x changing fastest.
struct TileWind {
  std::array<Float4, 8> corners{};

  Float4 at(int x, int y, int z) const {
    const Float4 shares = (Float4{1.0F * x, 1.0F * y, 1.0F * z, 0} + 0.5F) / float{kTileWidth};
    return Neighbourhood::Corners{corners, shares}.blended();
  }
};

// What moves a field: the air's own velocity and the wind, for a time, which is in cells over their unit of speed. The
// air keeps that velocity meanwhile, and so moves in straight lines.
struct Flow {
  const Tiles& tiles;
  const Field& velocity;
  std::span<const TileWind> winds;
  float time = 0;
  Field& origins;  // see find_origins
};

// For each cell, where the air that arrives at its centre starts from.
void find_origins(const Flow& flow);

// A value may pass the least or greatest of the eight cells that it comes from by `overshoot` times their range.
// `carried` and `scratch` are resized. Tiles with nothing around them cost next to nothing.
void advect(const Flow& flow, const Field& field, float overshoot, Field& carried, Field& scratch);

// An eddy viscosity that acts only where the velocity zigzags from cell to cell. A jet one cell wide cannot break up as
// a real one would, and without this it gains speed. `time` is as in Flow, and `smoothed` has the size of `velocity`.
void smooth_roughness(const Tiles& tiles, const Field& velocity, float time, Field& smoothed);

}  // namespace kiln::air
