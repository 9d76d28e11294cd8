#include "io/cache/air_record.h"

namespace kiln {
namespace {

using AirScalar = std::array<float, 1>;
using AirVector = std::array<float, 3>;

constexpr std::int64_t kFarthestTile = std::int64_t{1} << 28;  // so that the indices of its cells fit in 32 bits

template <class Element>
void lend_cells(Record& record, std::string_view name, const std::vector<float>& values) {
  record.channel<Element>(name).borrow({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
}

template <class Element>
void take_cells(Record& record, std::string_view name, std::size_t tiles, std::vector<float>& values) {
  Channel& channel = record.channel<Element>(name);
  channel.take_all(tiles * kTileCells * std::tuple_size_v<Element>, values);
  if (!channel.is_used_up()) throw CacheDamage("the air has more cells than its tiles");
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
    throw CacheDamage("the air is not finite");
}

std::vector<TileKey> take_tiles(Channel& indices) {
  std::vector<TileKey> tiles;
  while (!indices.is_used_up()) {
    TileKey key{};
    for (std::int32_t& index : key) {
      const auto stored = indices.take<std::int64_t>();
      if (stored < -kFarthestTile || stored >= kFarthestTile) throw CacheDamage("a tile of air is out of range");
      index = static_cast<std::int32_t>(stored);
    }
    if (!tiles.empty() && key <= tiles.back()) throw CacheDamage("the tiles of air do not rise");
    tiles.push_back(key);
  }
  return tiles;
}

}  // namespace

void put_air(Record& record, const AirSample& air) {
  if (air.cell_size != 0) record.channel<double>("air.cell_size").put(air.cell_size);
  if (air.tiles.empty()) return;
  Channel& indices = record.channel<std::int64_t>("air.tiles");
  for (const TileKey& key : air.tiles) {
    for (const std::int64_t index : key) indices.put(index);
  }
  lend_cells<AirScalar>(record, "air.density", air.density);
  lend_cells<AirScalar>(record, "air.heat", air.heat);
  lend_cells<AirVector>(record, "air.velocity", air.velocity);
}

AirSample take_air(Record& record, const Shot& shot) {
  AirSample air;
  if (Channel& size = record.channel<double>("air.cell_size"); !size.is_used_up()) air.cell_size = size.take<double>();
  air.tiles = take_tiles(record.channel<std::int64_t>("air.tiles"));
  if (!shot.has_air && !air.tiles.empty()) throw CacheDamage("a frame has air, and the shot has none");
  if (!std::isfinite(air.cell_size) || air.cell_size < 0 || (air.cell_size == 0 && !air.tiles.empty()))
    throw CacheDamage("the size of the air's cells makes no sense");
  take_cells<AirScalar>(record, "air.density", air.tiles.size(), air.density);
  take_cells<AirScalar>(record, "air.heat", air.tiles.size(), air.heat);
  take_cells<AirVector>(record, "air.velocity", air.tiles.size(), air.velocity);
  return air;
}

}  // namespace kiln
