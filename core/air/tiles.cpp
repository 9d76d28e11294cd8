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

Float4 value_at(const Tiles& tiles, const Field& field, const Vec3& point) {
  const TileKey key = tile_holding(point);
  const std::uint32_t tile = tiles.find(key);
  const Vec3 within = point - corner_of(key) - splat(0.5);
  if (tile == tiles.size() || !(max_component(abs(within)) <= kTileWidth)) return Float4{};
  return Neighbourhood(field, tiles.around(tile)).at(to_float4(within));
}

}  // namespace kiln::air
