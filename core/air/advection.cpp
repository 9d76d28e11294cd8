#include "core/air/advection.h"

#include "core/air/padded_tile.h"
#include "core/base/cpu_clones.h"
#include "core/base/parallel.h"

namespace kiln::air {
namespace {

[[gnu::always_inline]] inline Float4 lane_max(Float4 a, Float4 b) { return a < b ? b : a; }

// Steps are short enough for that reach. This only keeps a number that is not finite from leaving the grid.
[[gnu::always_inline]] inline Float4 within_reach(Float4 move) {
  const Float4 reach = Float4{} + Neighbourhood::kReach;
  return lane_max(-reach, lane_min(move, reach));
}

// Calls visit(cell, centre, wind).
template <class Visit>
[[gnu::always_inline]] inline void for_centres(const TileWind& wind, const Visit& visit) {
  for (int z = 0; z < kTileWidth; ++z) {
    for (int y = 0; y < kTileWidth; ++y) {
      const Float4 first = wind.at(0, y, z), change = wind.at(1, y, z) - first;
      for (int x = 0; x < kTileWidth; ++x)
        visit(cell_at(x, y, z), Float4{1.0F * x, 1.0F * y, 1.0F * z, 0}, first + change * (1.0F * x));
    }
  }
}

// By fixed-point iteration. Each round is a pass of its own, so that the processor can overlap the cells' reads.
KILN_HOT void find_tile_origins(const Flow& flow, std::size_t tile) {
  constexpr int kRounds = 3;
  const Neighbourhood near(flow.velocity, flow.tiles.around(tile));
  TileOf<Float4>& origins = flow.origins[tile];
  for (int round = 0; round <= kRounds; ++round) {
    for_centres(flow.winds[tile], [&](int cell, Float4 centre, Float4 wind) {
      const Float4 own = round == 0 ? flow.velocity[tile][cell] : near.at(origins[cell]);
      origins[cell] = centre - within_reach((own + wind) * flow.time);
    });
  }
}

KILN_HOT void carry_tile(const Flow& flow, std::size_t tile, const Field& field, TileOf<Float4>& out) {
  const Neighbourhood near(field, flow.tiles.around(tile));
  const TileOf<Float4>& origins = flow.origins[tile];
  for (int cell = 0; cell < kTileCells; ++cell) out[cell] = near.at(origins[cell]);
}

// Carrying a field there and back shows twice the error of one way.
KILN_HOT void compensate_tile(const Flow& flow, std::size_t tile, const Field& there, const TileOf<Float4>& own,
                              TileOf<Float4>& out) {
  const Neighbourhood near(there, flow.tiles.around(tile));
  for_centres(flow.winds[tile], [&](int cell, Float4 centre, Float4 wind) {
    const Float4 back = near.at(centre + within_reach((flow.velocity[tile][cell] + wind) * flow.time));
    out[cell] = own[cell] + (own[cell] - back) * 0.5F;
  });
}

KILN_HOT void carry_limited_tile(const Flow& flow, std::size_t tile, const Field& compensated, const Field& field,
                                 float overshoot, TileOf<Float4>& out) {
  const Neighbourhood near(compensated, flow.tiles.around(tile)), bounds(field, flow.tiles.around(tile));
  for (int cell = 0; cell < kTileCells; ++cell) {
    const Float4 point = flow.origins[tile][cell];
    const std::array<Float4, 8> values = bounds.corners(point).values;
    Float4 least = values[0], most = values[0];
#pragma GCC unroll 7
    for (int k = 1; k < 8; ++k) {
      least = lane_min(least, values[k]);
      most = lane_max(most, values[k]);
    }
    const Float4 slack = (most - least) * overshoot;
    out[cell] = lane_max(least - slack, lane_min(near.at(point), most + slack));
  }
}

bool is_blank(const TileOf<Float4>& tile) {
  return std::ranges::none_of(tile, [](Float4 value) { return any_lane(value != 0); });
}

}  // namespace

void find_origins(const Flow& flow) {
  flow.origins.resize(flow.tiles.size());
  parallel_for(flow.tiles.size(), kTilesInTask, [&](std::size_t tile) { find_tile_origins(flow, tile); });
}

void advect(const Flow& flow, const Field& field, float overshoot, Field& carried, Field& scratch) {
  const std::size_t count = flow.tiles.size();
  std::vector<std::uint8_t> is_filled(count + 1), is_reached(count);
  parallel_for(count, 4 * kTilesInTask, [&](std::size_t tile) { is_filled[tile] = is_blank(field[tile]) ? 0 : 1; });
  for (std::size_t tile = 0; tile < count; ++tile)
    is_reached[tile] =
        std::ranges::any_of(flow.tiles.around(tile).tiles, [&](std::uint32_t near) { return is_filled[near] != 0; });
  const auto fill = [&](Field& out, const auto& fill_tile) {
    out.resize(count + 1);
    out.back() = {};
    parallel_for(count, kTilesInTask, [&](std::size_t tile) {
      is_reached[tile] != 0 ? fill_tile(tile, out[tile]) : out[tile].fill(Float4{});
    });
  };
  fill(carried, [&](std::size_t tile, TileOf<Float4>& out) { carry_tile(flow, tile, field, out); });
  fill(scratch, [&](std::size_t tile, TileOf<Float4>& out) { compensate_tile(flow, tile, carried, field[tile], out); });
  fill(carried,
       [&](std::size_t tile, TileOf<Float4>& out) { carry_limited_tile(flow, tile, scratch, field, overshoot, out); });
}

void smooth_roughness(const Tiles& tiles, const Field& velocity, float time, Field& smoothed) {
  constexpr float kStrength = 0.1F, kMost = 0.08F;  // the most is half of what would be stable
  parallel_for(tiles.size(), kTilesInTask, [&](std::size_t tile) {
    Padded<Float4> near(velocity, tiles, tile);
    near.extend_outward(tiles, tile);
    for_cells([&](int cell, int x, int y, int z) {
      const int at = Padded<float>::index(x, y, z);
      Float4 bend{}, bends{}, slopes{};
#pragma GCC unroll 3
      for (const int stride : kPaddedStrides) {
        const Float4 up = near[at + stride] - near[at], down = near[at - stride] - near[at];
        bend += up + down;
        bends += (up + down) * (up + down);
        slopes += up * up + down * down;
      }
      const float size = lane_sum(bends), roughness = size / (2 * lane_sum(slopes) + 1e-30F);
      smoothed[tile][cell] = near[at] + bend * std::min(kMost, kStrength * time * std::sqrt(size) * roughness);
    });
  });
}

}  // namespace kiln::air
