// Bodies and cloth on the air's grid. A face is partly shut by a solid, as in Batty, Bertails and Bridson 2007, "A Fast
// Variational Framework for Accurate Solid-Fluid Coupling". A triangle shuts the faces between the cells that it parts.
#pragma once

#include "core/air/advection.h"
#include "core/air/poisson.h"
#include "core/subsystem/obstacle.h"

namespace kiln::air {

struct TileWalls {
  TileFaces faces;
  // Of what shuts each face: its speed across it, against the wind; and which obstacle it is.
  std::array<std::array<float, TileFaces::kCount>, 3> speeds;
  std::array<std::array<std::uint32_t, TileFaces::kCount>, 3> obstacles;
};

// Null if all the tile's faces are open. The obstacles are as at the end of their step, which lasted `dt`.
// Walls that close on each other at less than the speed `slow` count as partly at rest.
std::unique_ptr<TileWalls> find_walls(const TileKey& key, double cell_size, const TileWind& wind,
                                      std::span<const Obstacle> obstacles, double dt, double slow);

// Of all that is not a plane.
Aabb bounds_at_end(const Obstacle& obstacle);

}  // namespace kiln::air
