#include "io/jobs/golden/air_differences.h"

#include "core/text/text.h"

namespace kiln {
namespace {

std::string indices_text(const TileKey& indices) {
  return "(" + std::to_string(indices[0]) + ", " + std::to_string(indices[1]) + ", " + std::to_string(indices[2]) + ")";
}

std::string cell_text(const AirSample& air, std::size_t cell) {
  TileKey indices = air.tiles[cell / kTileCells];
  for (std::int32_t& index : indices) {
    index = index * kTileWidth + static_cast<std::int32_t>(cell % kTileWidth);
    cell /= kTileWidth;
  }
  return "cell " + indices_text(indices);
}

Vec3 velocity_in(const AirSample& air, std::size_t cell) {
  return {air.velocity[3 * cell], air.velocity[3 * cell + 1], air.velocity[3 * cell + 2]};
}

bool is_empty_cell(const AirSample& air, std::size_t cell) { return air.density[cell] == 0 && air.heat[cell] == 0; }

}  // namespace

std::string unlike_air(const AirSample& a, const AirSample& b, const BakeLabels& labels) {
  if (a.cell_size != b.cell_size) {
    return "its cell size is " + number_text(a.cell_size) + " in " + labels[0] + ", and " + number_text(b.cell_size) +
           " in " + labels[1];
  }
  if (const auto [mine, other] = std::ranges::mismatch(a.tiles, b.tiles); a.tiles != b.tiles) {
    const bool is_mine = other == b.tiles.end() || (mine != a.tiles.end() && *mine < *other);
    return "tile " + indices_text(is_mine ? *mine : *other) + " is in " + labels[is_mine ? 0 : 1] + " only";
  }
  using List = std::pair<const char*, std::vector<float> AirSample::*>;
  for (const auto& [name, list] : {List{"density", &AirSample::density}, List{"temperature", &AirSample::heat},
                                   List{"velocity", &AirSample::velocity}}) {
    const auto [mine, other] = std::ranges::mismatch(a.*list, b.*list);
    if (mine == (a.*list).end()) continue;
    const std::size_t cell = (mine - (a.*list).begin()) / (list == &AirSample::velocity ? 3 : 1);
    return cell_text(a, cell) + ": " + name + " by " + rounded_text(std::abs(*mine - *other));
  }
  return {};
}

AirGap largest_velocity_gap(const AirSample& a, const AirSample& b) {
  if (a.cell_size != b.cell_size) return {};
  double largest = 0;
  std::size_t place = 0;
  for (std::size_t tile = 0; tile < a.tiles.size(); ++tile) {
    const auto twin = std::ranges::lower_bound(b.tiles, a.tiles[tile]);
    if (twin == b.tiles.end() || *twin != a.tiles[tile]) continue;
    for (std::size_t i = 0; i < kTileCells; ++i) {
      const std::size_t mine = tile * kTileCells + i, other = (twin - b.tiles.begin()) * kTileCells + i;
      if (is_empty_cell(a, mine) || is_empty_cell(b, other)) continue;
      const double gap = gap_between(velocity_in(a, mine), velocity_in(b, other));
      if (gap <= largest) continue;
      largest = gap;
      place = mine;
    }
  }
  return largest > 0 ? AirGap{largest, cell_text(a, place)} : AirGap{};
}

}  // namespace kiln
