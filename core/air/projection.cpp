#include "core/air/projection.h"

#include "core/base/parallel.h"

namespace kiln::air {
namespace {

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

constexpr std::array<int, 3> kPaddedStrides = Padded<float>::kStrides;

// The faces on the two sides of a cell, along one axis.
struct FacePair {
  FacePair(const TileWalls& walls, int axis, int x, int y, int z) {
    const int low = TileFaces::index(axis, x, y, z), high = low + kCellStrides[axis];
    open = {walls.faces.open[axis][low], walls.faces.open[axis][high]};
    speeds = {walls.speeds[axis][low], walls.speeds[axis][high]};
  }

  bool is_open() const { return open[0] + open[1] == 2; }
  // Of the air and the wall together.
  float speed(int side, float of_air) const { return open[side] * of_air + (1 - open[side]) * speeds[side]; }

  std::array<float, 2> open, speeds;
};

Float4 central_gradient(const Padded<float>& pressure, int at) {
  const auto [x, y, z] = kPaddedStrides;
  return (Float4{pressure[at + x], pressure[at + y], pressure[at + z], 0} -
          Float4{pressure[at - x], pressure[at - y], pressure[at - z], 0}) *
         0.5F;
}

}  // namespace

void add_inflow(const Tiles& tiles, const Walls& walls, const Field& velocity, Scalars& sources) {
  parallel_for(tiles.size(), kTilesInTask, [&](std::size_t tile) {
    Padded<Float4> near(velocity, tiles, tile);
    near.extend_outward(tiles, tile);
    const TileWalls* own = walls[tile].get();
    for_cells([&](int cell, int x, int y, int z) {
      const int at = Padded<float>::index(x, y, z);
      float inflow = 0, openness = 0;
#pragma GCC unroll 3
      for (int axis = 0; axis < 3; ++axis) {
        const float low = (near[at][axis] + near[at - kPaddedStrides[axis]][axis]) / 2;
        const float high = (near[at][axis] + near[at + kPaddedStrides[axis]][axis]) / 2;
        if (own == nullptr) {
          inflow += low - high;
          continue;
        }
        const FacePair faces(*own, axis, x, y, z);
        inflow += faces.speed(0, low) - faces.speed(1, high);
        openness += faces.open[0] + faces.open[1];
      }
      sources[tile][cell] = own == nullptr || openness > 0 ? sources[tile][cell] + inflow : 0;
    });
  });
}

void subtract_gradient(const Tiles& tiles, const Walls& walls, const Scalars& pressure, const Field& velocity,
                       Field& projected) {
  projected.resize(tiles.size() + 1);
  projected.back() = {};
  parallel_for(tiles.size(), kTilesInTask, [&](std::size_t tile) {
    const Padded<float> pressures(pressure, tiles, tile);
    for_cells([&](int cell, int x, int y, int z) {
      projected[tile][cell] = velocity[tile][cell] - central_gradient(pressures, Padded<float>::index(x, y, z));
    });
    if (!walls[tile]) return;
    Padded<Float4> near(velocity, tiles, tile);
    near.extend_outward(tiles, tile);
    for_cells([&](int cell, int x, int y, int z) {
      const int at = Padded<float>::index(x, y, z);
      for (int axis = 0; axis < 3; ++axis) {
        const FacePair faces(*walls[tile], axis, x, y, z);
        if (faces.is_open()) continue;
        const int before = at - kPaddedStrides[axis], after = at + kPaddedStrides[axis];
        const float low = (near[at][axis] + near[before][axis]) / 2 - (pressures[at] - pressures[before]);
        const float high = (near[at][axis] + near[after][axis]) / 2 - (pressures[after] - pressures[at]);
        projected[tile][cell][axis] = (faces.speed(0, low) + faces.speed(1, high)) / 2;
      }
    });
  });
}

void push_by_pressure(const Tiles& tiles, const Walls& walls, const Scalars& pressure, float share, Field& velocity) {
  parallel_for(tiles.size(), kTilesInTask, [&](std::size_t tile) {
    const Padded<float> pressures(pressure, tiles, tile);
    const TileWalls* own = walls[tile].get();
    for_cells([&](int cell, int x, int y, int z) {
      Float4 gradient = central_gradient(pressures, Padded<float>::index(x, y, z));
      for (int axis = 0; own != nullptr && axis < 3; ++axis) {
        if (!FacePair(*own, axis, x, y, z).is_open()) gradient[axis] = 0;
      }
      velocity[tile][cell] -= gradient * share;
    });
  });
}

std::vector<Twist> pressure_loads(const Tiles& tiles, const Walls& walls, const Scalars& pressure,
                                  std::span<const Obstacle> obstacles, double cell_size) {
  std::vector<Twist> loads(obstacles.size());
  for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
    if (!walls[tile]) continue;
    const Padded<float> pressures(pressure, tiles, tile);
    for_cells([&](int /*cell*/, int x, int y, int z) {
      for (int axis = 0; axis < 3; ++axis) {
        const int face = TileFaces::index(axis, x, y, z), at = Padded<float>::index(x, y, z);
        const float shut = 1 - walls[tile]->faces.open[axis][face];
        if (shut == 0) continue;
        const std::uint32_t index = walls[tile]->obstacles[axis][face];
        const Vec3 force = kIdentity.column(axis) * (shut * (pressures[at - kPaddedStrides[axis]] - pressures[at]));
        const Vec3 place = corner_of(tiles.keys()[tile]) + Vec3{x + 0.5, y + 0.5, z + 0.5};
        loads[index] = loads[index] + Twist{force, cross(place - obstacles[index].to.position / cell_size, force)};
      }
    });
  }
  return loads;
}

}  // namespace kiln::air
