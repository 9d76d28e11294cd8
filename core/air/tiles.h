// The air's sparse grid: tiles of 8 x 8 x 8 cells, as frame/air.h lays them out. Lengths here are in cells.
#pragma once

#include <span>
#include <vector>

#include "core/base/ids.h"
#include "core/frame/air.h"
#include "core/math/float4.h"

namespace kiln::air {

template <class T>
using TileOf = std::array<T, kTileCells>;

// By tile, and one more at the end that stays 0 and stands for every tile that is missing.
using Field = std::vector<TileOf<Float4>>;

inline constexpr std::array<int, 3> kCellStrides{1, kTileWidth, kTileWidth* kTileWidth};
inline constexpr std::size_t kTilesInTask = 8;

constexpr int cell_at(int x, int y, int z) { return x + kTileWidth * (y + kTileWidth * z); }

// Calls visit(cell, x, y, z).
template <class Visit>
void for_cells(const Visit& visit) {
  for (int z = 0; z < kTileWidth; ++z) {
    for (int y = 0; y < kTileWidth; ++y) {
      for (int x = 0; x < kTileWidth; ++x) visit(cell_at(x, y, z), x, y, z);
    }
  }
}

inline Vec3 corner_of(const TileKey& key) { return Vec3{1.0 * key[0], 1.0 * key[1], 1.0 * key[2]} * kTileWidth; }
TileKey tile_holding(const Vec3& point);

// The 27 tiles about one, with x changing fastest.
struct Around {
  std::array<std::uint32_t, 27> tiles;

  std::uint32_t beside(int axis, int side) const { return tiles[13 + side * (axis == 0 ? 1 : axis == 1 ? 3 : 9)]; }
};

class Tiles {
 public:
  Tiles() = default;
  explicit Tiles(std::vector<TileKey> keys);  // rising

  std::size_t size() const { return keys_.size(); }
  const std::vector<TileKey>& keys() const { return keys_; }
  std::uint32_t find(const TileKey& key) const;  // size() if it is missing, as in `around`
  const Around& around(std::size_t tile) const { return around_[tile]; }

 private:
  std::vector<TileKey> keys_;
  std::vector<Around> around_;
};

// Reads a field near one tile. A point is counted from the centre of that tile's first cell.
class Neighbourhood {
 public:
  // So far off the tile, a point's cells are still among the 27.
  static constexpr float kReach = kTileWidth - 1.01F;

  Neighbourhood(const Field& field, const Around& around) {
    for (std::size_t i = 0; i < tiles_.size(); ++i) tiles_[i] = field[around.tiles[i]].data();
  }

  struct Corners {
    std::array<Float4, 8> values;
    Float4 shares;

    [[gnu::always_inline]] Float4 blended() const {
      const auto mix = [](Float4 a, Float4 b, float share) { return a + (b - a) * share; };
      const auto face = [&](int first) {
        return mix(mix(values[first], values[first + 1], shares[0]),
                   mix(values[first + 2], values[first + 3], shares[0]), shares[1]);
      };
      return mix(face(0), face(4), shares[2]);
    }
  };

  [[gnu::always_inline]] Corners corners(Float4 point) const {
    const Float4 shifted = point + float{kTileWidth};
    const Int4 low = __builtin_convertvector(shifted, Int4), high = low + 1;
    constexpr Int4 kTileSteps{1, 3, 9, 0}, kCellSteps{kCellStrides[0], kCellStrides[1], kCellStrides[2], 0};
    const Int4 tiles[] = {(low >> 3) * kTileSteps, (high >> 3) * kTileSteps};
    const Int4 cells[] = {(low & 7) * kCellSteps, (high & 7) * kCellSteps};
    Corners found;
    found.shares = shifted - __builtin_convertvector(low, Float4);
#pragma GCC unroll 8
    for (int k = 0; k < 8; ++k) {
      const int x = k & 1, y = k >> 1 & 1, z = k >> 2;
      found.values[k] = tiles_[tiles[x][0] + tiles[y][1] + tiles[z][2]][cells[x][0] + cells[y][1] + cells[z][2]];
    }
    return found;
  }

  [[gnu::always_inline]] Float4 at(Float4 point) const { return corners(point).blended(); }

 private:
  std::array<const Float4*, 27> tiles_;
};

// The velocity at any point, from those through the cells' low faces. 0 is a corner of the tile (0, 0, 0). Each
// component is a quadratic spline along its own axis and a linear one across it, so there is no divergence at any point
// if there is none in any cell (Schroeder, Roy Chowdhury and Shinar 2022). What rides in it then neither gathers nor
// thins out.
Float4 velocity_at(const Tiles& tiles, const Field& on_faces, const Vec3& point);

}  // namespace kiln::air
