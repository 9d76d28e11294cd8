// Takes the divergence out of the air's velocity. That is kept at the cells' centres, and only its means on their faces
// are made exactly free of it: the approximate projection of Almgren, Bell and Szymczak 1996.
#pragma once

#include "core/air/walls.h"

namespace kiln::air {

using Walls = std::vector<std::unique_ptr<TileWalls>>;  // by tile

// A pressure here is the change of velocity that its difference across a cell makes.
//
// Adds what flows into each cell to `sources`.
void add_inflow(const Tiles& tiles, const Walls& walls, const Field& velocity, Scalars& sources);

// Sets the pressure to 0 in the cells that hold no air. What the solver leaves there means nothing, and would add up.
void clear_in_solids(const Walls& walls, Scalars& pressure);

// `on_faces` is through each cell's three low faces, of the air and any wall together. Neither result may be
// `velocity`.
void subtract_gradient(const Tiles& tiles, const Walls& walls, const Scalars& pressure, const Field& velocity,
                       Field& at_centres, Field& on_faces);

// Carries a vector field of the air on into the solids, so that it slips along them. Real air clings in a layer of
// millimetres, and one of a cell would make every body seem larger.
void extend_into_walls(const Tiles& tiles, const Walls& walls, Field& field, Field& scratch);

// Keeps a share of the acceleration, and adds `gain` times the pressure's, which does not act across walls.
void blend_acceleration(const Tiles& tiles, const Walls& walls, const Scalars& pressure, float kept, float gain,
                        Field& acceleration);

// By obstacle: the sum of the pressures on it, and of their moments about its centre, in cells.
std::vector<Twist> pressure_loads(const Tiles& tiles, const Walls& walls, const Scalars& pressure,
                                  std::span<const Obstacle> obstacles, double cell_size);

}  // namespace kiln::air
