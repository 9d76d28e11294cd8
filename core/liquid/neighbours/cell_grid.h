// A grid without bounds, whose cells are known by keys that run along x first.
#pragma once

#include "core/liquid/particle.h"

namespace kiln::liquid {

using CellKey = std::uint64_t;

inline constexpr CellKey kCellStrides[] = {1, CellKey{1} << 21, CellKey{1} << 42};

// The point is in cells. Those over a million away share the outermost, which is slow but not wrong.
inline CellKey cell_key(const Vec3& point) {
  constexpr double kMiddle = 1 << 20;  // of the 21 bits of an axis
  const auto along = [&](double x) { return static_cast<CellKey>(std::clamp(x + kMiddle, 2.0, 2 * kMiddle - 4)); };
  return along(point.x) + along(point.y) * kCellStrides[1] + along(point.z) * kCellStrides[2];
}

// The first cell along x of one of the nine rows of three that surround a cell.
inline CellKey row_beside(CellKey cell, unsigned row) {
  return cell + row % 3 * kCellStrides[1] + row / 3 * kCellStrides[2] - (1 + kCellStrides[1] + kCellStrides[2]);
}

// A position in fixed-point numbers that wrap round. Differences are exact and opposite, however far from the origin.
using Place = std::uint32_t __attribute__((vector_size(16)));
inline constexpr float kPlacesInASpacing = 1 << 20;

inline Place place_of(const Vec3& spacings) {
  const auto along = [](double x) {
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(std::clamp(x, -1e12, 1e12) * kPlacesInASpacing));
  };
  return Place{along(spacings.x), along(spacings.y), along(spacings.z), 0};
}

inline Float4 to_spacings(Place difference) {
  return __builtin_convertvector(std::bit_cast<Int4>(difference), Float4) * (1 / kPlacesInASpacing);
}

// From one place to four others, in spacings.
inline Vectors4 offsets_between(Place from, Place a, Place b, Place c, Place d) {
  const auto bits = [&](Place to) { return std::bit_cast<Float4>(to - from); };
  const auto [x, y, z] = in_lanes(bits(a), bits(b), bits(c), bits(d));
  return {to_spacings(std::bit_cast<Place>(x)), to_spacings(std::bit_cast<Place>(y)),
          to_spacings(std::bit_cast<Place>(z))};
}

inline CellKey cell_along(CellKey cell, int axis) { return cell / kCellStrides[axis] % kCellStrides[1]; }

// No two of the 27 cells around one have the same.
inline std::uint8_t colour_of(CellKey cell) {
  return cell_along(cell, 0) % 3 + cell_along(cell, 1) % 3 * 3 + cell_along(cell, 2) % 3 * 9;
}

// Keys with the indices that they belong to.
using KeyOrder = std::vector<std::pair<std::uint64_t, std::uint32_t>>;
void sort_in_parallel(KeyOrder& order);

// Orders the particles by cell, and otherwise as they were, and gives each one's key.
void sort_into_cells(Particles& particles, double cell_size, std::vector<CellKey>& keys);

// Calls visit(begin, end) for each run of equal keys.
template <class Visit>
void for_each_cell(const std::vector<CellKey>& keys, std::size_t begin, std::size_t end, const Visit& visit) {
  for (std::size_t next = begin; begin < end; begin = next) {
    while (next < end && keys[next] == keys[begin]) ++next;
    visit(begin, next);
  }
}

}  // namespace kiln::liquid
