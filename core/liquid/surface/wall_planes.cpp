#include "core/liquid/surface/wall_planes.h"

namespace kiln::liquid {
namespace {

// In spacings, and chosen by eye: how far from its particle a plane holds, and how near to it counts as on it.
constexpr double kPlaneReach = 1.3, kOnPlane = 0.03;

}  // namespace

WallPlanes::WallPlanes(std::span<const Vec3> positions, std::span<const NearWall> walls, double spacing)
    : positions_(positions), walls_(walls), spacing_(spacing), cells_(walls.size()) {
  for (std::uint32_t w = 0; w < walls.size(); ++w)
    cells_[w] = {cell_key(positions[walls[w].particle] / (kPlaneReach * spacing)), w};
  sort_in_parallel(cells_);
}

std::vector<std::uint8_t> WallPlanes::keep_clear(std::span<Vec3> points) const {
  std::vector<std::uint8_t> on_wall(points.size());
  if (walls_.empty()) return on_wall;
  parallel_for(points.size(), kChunk, [&](std::size_t v) {
    const Vec3 first = points[v];
    const CellKey cell = cell_key(first / (kPlaneReach * spacing_));
    auto found = cells_.begin();
    for (unsigned row = 0; row < 9; ++row) {
      const CellKey low = row_beside(cell, row);
      if (found != cells_.end() && found->first < low)
        found = std::lower_bound(found, cells_.end(), std::pair(low, 0U));
      for (; found != cells_.end() && found->first < low + 3; ++found) {
        const NearWall& wall = walls_[found->second];
        const Vec3& particle = positions_[wall.particle];
        if (length_squared(first - particle) > square(kPlaneReach * spacing_)) continue;
        const double height = dot(points[v] - particle, wall.normal) + wall.distance;
        if (height < 0) points[v] -= wall.normal * height;
        if (height < kOnPlane * spacing_) on_wall[v] = 1;
      }
    }
  });
  return on_wall;
}

}  // namespace kiln::liquid
