// The walls as the particles that touch them last saw them. A mesh that is kept to their side does not show through
// cloth.
#pragma once

#include "core/liquid/neighbours/cell_grid.h"
#include "core/subsystem/subsystem.h"

namespace kiln::liquid {

class WallPlanes {
 public:
  // The first two must outlive it.
  WallPlanes(std::span<const Vec3> positions, std::span<const NearWall> walls, double spacing);

  // Moves the points in front of the walls, and tells which are then on one.
  std::vector<std::uint8_t> keep_clear(std::span<Vec3> points) const;

 private:
  std::span<const Vec3> positions_;
  std::span<const NearWall> walls_;
  double spacing_;
  KeyOrder cells_;
};

}  // namespace kiln::liquid
