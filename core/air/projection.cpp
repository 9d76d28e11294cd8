#include "core/air/projection.h"

#include "core/air/padded_tile.h"
#include "core/base/parallel.h"

namespace kiln::air {
namespace {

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
                       Field& at_centres, Field& on_faces) {
  for (Field* field : {&at_centres, &on_faces}) {
    field->resize(tiles.size() + 1);
    field->back() = {};
  }
  parallel_for(tiles.size(), kTilesInTask, [&](std::size_t tile) {
    const Padded<float> pressures(pressure, tiles, tile);
    Padded<Float4> near(velocity, tiles, tile);
    near.extend_outward(tiles, tile);
    const auto through = [&](int at, int axis) {
      const int before = at - kPaddedStrides[axis];
      return (near[at][axis] + near[before][axis]) / 2 - (pressures[at] - pressures[before]);
    };
    for_cells([&](int cell, int x, int y, int z) {
      const int at = Padded<float>::index(x, y, z);
      at_centres[tile][cell] = near[at] - central_gradient(pressures, at);
      on_faces[tile][cell] = Float4{through(at, 0), through(at, 1), through(at, 2), 0};
    });
    if (!walls[tile]) return;
    for_cells([&](int cell, int x, int y, int z) {
      for (int axis = 0; axis < 3; ++axis) {
        const FacePair faces(*walls[tile], axis, x, y, z);
        if (faces.is_open()) continue;
        const float low = faces.speed(0, on_faces[tile][cell][axis]);
        const float high = faces.speed(1, through(Padded<float>::index(x, y, z) + kPaddedStrides[axis], axis));
        on_faces[tile][cell][axis] = low;
        at_centres[tile][cell][axis] = (low + high) / 2;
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
