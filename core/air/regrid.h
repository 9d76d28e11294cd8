// Keeps the grid where the smoke is.
#pragma once

#include "core/air/air_state.h"

namespace kiln::air {

// Rising: the tiles within a margin of what the air carries, of its new puffs, and of the `riders`.
std::vector<TileKey> needed_tiles(const AirState& state, std::span<const Vec3> riders, double usual_cells);

// Moves the fields to these tiles, which are rising. New ones start still and clear. The `spare` fields are scratch.
void move_to_tiles(AirState& state, std::vector<TileKey> keys, Field& spare, Scalars& spare_scalars);

// Doubles the cells' size.
void coarsen(AirState& state);

// Blends each puff into the cells that it covers, and forgets it. It must lie in the tiles.
void take_up_puffs(AirState& state, const Tiles& tiles);

}  // namespace kiln::air
