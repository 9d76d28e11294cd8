#pragma once

#include <cstring>

#include "core/air/tiles.h"

namespace kiln::air {

// A tile's values with those just beyond its faces.
template <class T>
class Padded {
 public:
  static constexpr int kWidth = kTileWidth + 2;
  static constexpr std::array<int, 3> kStrides{1, kWidth, kWidth* kWidth};

  Padded(const std::vector<TileOf<T>>& field, const Tiles& tiles, std::size_t tile) {
    constexpr int kLast = kTileWidth - 1;
    const auto beside = [&](int axis, int side) { return field[tiles.around(tile).beside(axis, side)].data(); };
    const auto copy_row = [&](const T* from, int y, int z) {
      std::memcpy(&values_[index(0, y, z)], from, kTileWidth * sizeof(T));
    };
    for (int a = 0; a < kTileWidth; ++a) {
      for (int y = 0; y < kTileWidth; ++y) {
        copy_row(&field[tile][cell_at(0, y, a)], y, a);
        values_[index(-1, y, a)] = beside(0, -1)[cell_at(kLast, y, a)];
        values_[index(kTileWidth, y, a)] = beside(0, 1)[cell_at(0, y, a)];
      }
      copy_row(beside(1, -1) + cell_at(0, kLast, a), -1, a);
      copy_row(beside(1, 1) + cell_at(0, 0, a), kTileWidth, a);
      copy_row(beside(2, -1) + cell_at(0, a, kLast), a, -1);
      copy_row(beside(2, 1) + cell_at(0, a, 0), a, kTileWidth);
    }
  }

  // Where there is no tile, each value goes on as it is just inside, so that air can leave and enter freely.
  void extend_outward(const Tiles& tiles, std::size_t tile) {
    for (int axis = 0; axis < 3; ++axis) {
      const int along = kStrides[axis], u = kStrides[(axis + 1) % 3], v = kStrides[(axis + 2) % 3];
      for (const int side : {-1, 1}) {
        if (tiles.around(tile).beside(axis, side) != tiles.size()) continue;
        const int first = index(0, 0, 0) + (side > 0 ? along * (kTileWidth - 1) : 0);
        for (int i = 0; i < kTileWidth * kTileWidth; ++i) {
          const int inside = first + u * (i % kTileWidth) + v * (i / kTileWidth);
          values_[inside + side * along] = values_[inside];
        }
      }
    }
  }

  static constexpr int index(int x, int y, int z) { return (x + 1) + kWidth * ((y + 1) + kWidth * (z + 1)); }
  const T& operator[](int at) const { return values_[at]; }

 private:
  std::array<T, kWidth * kWidth * kWidth> values_;
};

inline constexpr std::array<int, 3> kPaddedStrides = Padded<float>::kStrides;

}  // namespace kiln::air
