#include "core/air/regrid.h"

#include <map>
#include <queue>
#include <utility>

#include "core/base/parallel.h"
#include "core/math/aabb.h"

namespace kiln::air {
namespace {

// In cells: more than a step's travel, so that smoke meets no edge, and room for the air that it draws along.
constexpr double kMargin = 5;
// Air is fast at this share of the square of the highest speed.
constexpr float kFastShare = 0.002F;
constexpr int kMostLayers = 4;  // of tiles, beyond the margin
// In cells. A smaller puff could fall between their centres.
constexpr double kLeastRadius = 1.5;

struct TileRange {
  TileKey low, high;

  auto operator<=>(const TileRange&) const = default;
};

TileRange tiles_meeting(const Aabb& box) { return {tile_holding(box.low), tile_holding(box.high)}; }

template <class Visit>
void for_tiles(const TileRange& range, const Visit& visit) {
  for (int x = range.low[0]; x <= range.high[0]; ++x) {
    for (int y = range.low[1]; y <= range.high[1]; ++y) {
      for (int z = range.low[2]; z <= range.high[2]; ++z) visit(TileKey{x, y, z});
    }
  }
}

template <class Item>
void sort_distinct(std::vector<Item>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

// In cells.
double radius_of(const Puff& puff, double cell_size) { return std::max(kLeastRadius, puff.radius / cell_size); }
Aabb bounds_of(const Puff& puff, double cell_size) {
  return grown({puff.position / cell_size, puff.position / cell_size}, radius_of(puff, cell_size));
}

template <class T>
void move_field(std::vector<TileOf<T>>& field, std::span<const std::uint32_t> sources, std::vector<TileOf<T>>& spare) {
  spare.resize(sources.size() + 1);
  spare.back() = {};
  parallel_for(sources.size(), 4 * kTilesInTask, [&](std::size_t tile) { spare[tile] = field[sources[tile]]; });
  std::swap(field, spare);
}

void blend_puff(const Puff& puff, const TileKey& key, double cell_size, TileOf<Float4>& velocity,
                TileOf<Float4>& contents) {
  const double radius = radius_of(puff, cell_size);
  // One that is wider than it should be is thinner.
  const double share = puff.radius / cell_size / radius;
  const auto strength = static_cast<float>(square(share) * share);
  const Vec3 middle = puff.position / cell_size - corner_of(key) - splat(0.5);
  const auto first = [&](int axis) { return std::max(0, static_cast<int>(std::ceil(middle[axis] - radius))); };
  const auto last = [&](int axis) {
    return std::min(kTileWidth - 1, static_cast<int>(std::floor(middle[axis] + radius)));
  };
  const Float4 own = load4(puff.contents.data()), way = to_float4(normalized_or(puff.velocity, {}));
  const auto speed = static_cast<float>(length(puff.velocity));
  for (int z = first(2); z <= last(2); ++z) {
    for (int y = first(1); y <= last(1); ++y) {
      for (int x = first(0); x <= last(0); ++x) {
        const auto inside =
            static_cast<float>(1 - length_squared(Vec3{1.0 * x, 1.0 * y, 1.0 * z} - middle) / square(radius));
        if (inside <= 0) continue;
        const float weight = strength * inside * inside;
        Float4& held = contents[cell_at(x, y, z)];
        if (puff.is_leaving) {
          held *= 1 - weight;
          continue;
        }
        // It raises what the cell has toward its own, and never thins or slows it.
        const Float4 lack = own - held;
        held += (lack * own > 0 ? lack : Float4{}) * weight;
        Float4& air = velocity[cell_at(x, y, z)];
        air += way * (std::max(0.0F, speed - lane_sum(air * way)) * weight);
      }
    }
  }
}

void add_tiles(std::vector<TileRange> ranges, std::vector<TileKey>& keys) {
  sort_distinct(ranges);
  for (const TileRange& range : ranges) for_tiles(range, [&](const TileKey& key) { keys.push_back(key); });
  sort_distinct(keys);
}

// The grid's edge bends the flow by the square of the speed there, so it keeps further from air that is fast. The
// fastest is served first, while there are cells to spare.
void surround_fast_air(const AirState& state, double most_cells, std::vector<TileKey>& keys) {
  const auto most = static_cast<std::size_t>(most_cells / kTileCells);
  if (keys.size() >= most) return;
  std::vector<float> speeds(state.keys.size());  // squared
  parallel_for(state.keys.size(), 4 * kTilesInTask, [&](std::size_t tile) {
    for (const Float4& own : state.velocity[tile]) speeds[tile] = std::max(speeds[tile], lane_sum(own * own));
  });
  std::map<TileKey, int> layers;
  std::priority_queue<std::pair<float, TileKey>> waiting;
  const auto take = [&](const TileKey& key, int layer) {
    const auto [entry, is_new] = layers.emplace(key, layer);
    if (!is_new && std::exchange(entry->second, std::min(entry->second, layer)) <= layer) return;
    const auto old = std::ranges::lower_bound(state.keys, key);
    if (layer < kMostLayers && old != state.keys.end() && *old == key)
      waiting.emplace(speeds[old - state.keys.begin()], key);
  };
  for (const TileKey& key : keys) take(key, 0);
  const float fast = waiting.empty() ? 0 : kFastShare * waiting.top().first;
  while (!waiting.empty() && waiting.top().first > fast && layers.size() < most) {
    const auto [x, y, z] = waiting.top().second;
    waiting.pop();
    const int layer = layers.at({x, y, z}) + 1;
    for_tiles({{x - 1, y - 1, z - 1}, {x + 1, y + 1, z + 1}}, [&](const TileKey& key) { take(key, layer); });
  }
  keys.clear();
  for (const auto& [key, layer] : layers) keys.push_back(key);
}

}  // namespace

std::vector<TileKey> needed_tiles(const AirState& state, std::span<const Vec3> riders, double usual_cells) {
  std::vector<Aabb> held(state.keys.size());
  parallel_for(held.size(), 2 * kTilesInTask, [&](std::size_t tile) {
    std::array<unsigned, 3> rows{};  // a bit for each x, y and z that has something
    for_cells([&](int cell, int x, int y, int z) {
      const unsigned has = any_lane(state.contents[tile][cell] != 0) ? 1 : 0;
      rows = {rows[0] | has << x, rows[1] | has << y, rows[2] | has << z};
    });
    if (rows[0] == 0) return;
    for (int axis = 0; axis < 3; ++axis) {
      held[tile].low[axis] = corner_of(state.keys[tile])[axis] + std::countr_zero(rows[axis]) + 0.5;
      held[tile].high[axis] = corner_of(state.keys[tile])[axis] + std::bit_width(rows[axis]) - 0.5;
    }
  });
  std::vector<TileRange> ranges;
  for (const Aabb& box : held) {
    if (box.low.x <= box.high.x) ranges.push_back(tiles_meeting(grown(box, kMargin)));
  }
  for (const Puff& puff : state.puffs)
    ranges.push_back(tiles_meeting(grown(bounds_of(puff, state.cell_size), kMargin)));
  for (const Vec3& rider : riders)
    ranges.push_back(tiles_meeting(grown({rider / state.cell_size, rider / state.cell_size}, kMargin)));
  std::vector<TileKey> keys;
  add_tiles(std::move(ranges), keys);
  surround_fast_air(state, usual_cells, keys);
  return keys;
}

void move_to_tiles(AirState& state, std::vector<TileKey> keys, Field& spare, Scalars& spare_scalars) {
  if (keys == state.keys) return;
  std::vector<std::uint32_t> sources;
  auto old = state.keys.begin();
  for (const TileKey& key : keys) {
    while (old != state.keys.end() && *old < key) ++old;
    sources.push_back((old != state.keys.end() && *old == key ? old : state.keys.end()) - state.keys.begin());
  }
  move_field(state.velocity, sources, spare);
  move_field(state.acceleration, sources, spare);
  move_field(state.contents, sources, spare);
  move_field(state.pressure, sources, spare_scalars);
  state.keys = std::move(keys);
}

void coarsen(AirState& state) {
  const auto parent_of = [](const TileKey& key) { return TileKey{key[0] >> 1, key[1] >> 1, key[2] >> 1}; };
  std::vector<TileKey> keys(state.keys.size());
  std::ranges::transform(state.keys, keys.begin(), parent_of);
  sort_distinct(keys);
  for (Field* field : {&state.velocity, &state.contents}) {
    Field coarse(keys.size() + 1);
    for (std::size_t tile = 0; tile < state.keys.size(); ++tile) {
      const TileKey& key = state.keys[tile];
      TileOf<Float4>& parent = coarse[std::ranges::lower_bound(keys, parent_of(key)) - keys.begin()];
      const int first = cell_at(key[0] & 1, key[1] & 1, key[2] & 1) * (kTileWidth / 2);
      for_cells([&](int cell, int x, int y, int z) {
        parent[first + cell_at(x / 2, y / 2, z / 2)] += (*field)[tile][cell] / 8;
      });
    }
    *field = std::move(coarse);
  }
  state.pressure.assign(keys.size() + 1, {});
  state.acceleration.assign(keys.size() + 1, {});
  state.keys = std::move(keys);
  state.cell_size *= 2;
}

void take_up_puffs(AirState& state, const Tiles& tiles) {
  std::vector<std::vector<const Puff*>> by_tile(tiles.size() + 1);
  for (const Puff& puff : state.puffs)
    for_tiles(tiles_meeting(bounds_of(puff, state.cell_size)),
              [&](const TileKey& key) { by_tile[tiles.find(key)].push_back(&puff); });
  parallel_for(tiles.size(), 2, [&](std::size_t tile) {
    for (const Puff* puff : by_tile[tile])
      blend_puff(*puff, state.keys[tile], state.cell_size, state.velocity[tile], state.contents[tile]);
  });
  state.puffs.clear();
}

}  // namespace kiln::air
