#include "core/air/tiles.h"

#include "core/base/parallel.h"

namespace kiln::air {

TileKey tile_holding(const Vec3& point) {
  constexpr double kFarthest = 1e9;  // tiles, which leaves room in an int for their neighbours
  TileKey key;
  for (int axis = 0; axis < 3; ++axis)
    key[axis] = static_cast<std::int32_t>(std::clamp(std::floor(point[axis] / kTileWidth), -kFarthest, kFarthest));
  return key;
}

Tiles::Tiles(std::vector<TileKey> keys) : keys_(std::move(keys)), around_(keys_.size()) {
  parallel_for(size(), 8 * kTilesInTask, [&](std::size_t tile) {
    const auto [x, y, z] = keys_[tile];
    // The three along z follow each other in the list.
    for (int row = 0; row < 9; ++row) {
      TileKey key{x + row % 3 - 1, y + row / 3 - 1, z - 1};
      auto next = std::ranges::lower_bound(keys_, key);
      for (int layer = 0; layer < 3; ++layer, ++key[2])
        around_[tile].tiles[row + 9 * layer] =
            (next != keys_.end() && *next == key ? next++ : keys_.end()) - keys_.begin();
    }
  });
}

std::uint32_t Tiles::find(const TileKey& key) const {
  const auto found = std::ranges::lower_bound(keys_, key);
  return found != keys_.end() && *found == key ? found - keys_.begin() : size();
}

Float4 velocity_at(const Tiles& tiles, const Field& on_faces, const Vec3& point) {
  const TileKey key = tile_holding(point);
  const std::uint32_t tile = tiles.find(key);
  const Vec3 within = point - corner_of(key);
  if (tile == tiles.size() || !(max_component(abs(within)) <= kTileWidth)) return Float4{};
  // By axis, for the three cells about the nearest face.
  std::array<std::array<Float4, 3>, 3> weights;
  std::array<std::array<int, 3>, 3> near_tiles, cells;
  for (int axis = 0, tile_step = 1; axis < 3; ++axis, tile_step *= 3) {
    const int face = static_cast<int>(2 * within[axis] + 1) / 2;
    const auto share = static_cast<float>(within[axis] + 0.5 - face), rest = 1 - share;
    const std::array linear{rest, share, 0.0F}, quadratic{rest * rest / 2, 0.5F + share * rest, share * share / 2};
    for (int k = 0; k < 3; ++k) {
      weights[axis][k] = Int4{0, 1, 2, 3} == axis ? Float4{} + quadratic[k] : Float4{} + linear[k];
      const int cell = face - 1 + k + kTileWidth;
      near_tiles[axis][k] = cell / kTileWidth * tile_step;
      cells[axis][k] = cell % kTileWidth * kCellStrides[axis];
    }
  }
  const Around& around = tiles.around(tile);
  Float4 sum{};
#pragma GCC unroll 8
  for (int row = 0; row < 8; ++row) {  // the ninth has no weight
    const int y = row % 3, z = row / 3;
    const auto term = [&](int x) {
      const std::uint32_t near = around.tiles[near_tiles[0][x] + near_tiles[1][y] + near_tiles[2][z]];
      return on_faces[near][cells[0][x] + cells[1][y] + cells[2][z]] * weights[0][x];
    };
    sum += (y < 2 && z < 2 ? term(0) + term(1) + term(2) : term(0) + term(1)) * (weights[1][y] * weights[2][z]);
  }
  return sum;
}

}  // namespace kiln::air
