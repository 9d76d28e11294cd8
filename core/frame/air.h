// Smoke, fire and dust as a sparse volume.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace kiln {

inline constexpr int kTileWidth = 8, kTileCells = kTileWidth * kTileWidth * kTileWidth;

// The cell with the indices (i, j, k) has its centre at (i + 1/2, j + 1/2, k + 1/2) cell sizes. The tile (a, b, c) has
// the cells from (8 a, 8 b, 8 c) on, and lists them with i changing fastest and k slowest.
using TileKey = std::array<std::int32_t, 3>;

// Only tiles that hold something are listed. A cell that holds nothing has 0 in every list.
struct AirSample {
  double cell_size = 0;        // it may double in the course of a shot; 0 if there is no air
  std::vector<TileKey> tiles;  // rising
  // By cell, tile after tile.
  std::vector<float> density;   // 1 is as thick as a new puff
  std::vector<float> heat;      // K above kAirTemperature
  std::vector<float> velocity;  // x, y and z of each cell, in the scene's unit in a second of the physics clock

  bool operator==(const AirSample&) const = default;
};

}  // namespace kiln
