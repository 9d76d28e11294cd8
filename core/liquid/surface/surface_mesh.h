#pragma once

#include "core/subsystem/subsystem.h"

namespace kiln::liquid {

// The closed surface, wound outward, of the liquid that particles of this spacing stand for. It keeps to their side
// of the walls.
TriangleMesh surface_of(std::span<const Vec3> positions, double spacing, std::span<const NearWall> walls = {});

}  // namespace kiln::liquid
