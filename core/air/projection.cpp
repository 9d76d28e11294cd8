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
  // What air there is may be fast, but is too little to carry that speed on to others.
  bool is_in_wall() const { return open[0] + open[1] < 0.75F; }
  float mean(float low, float high) const { return (open[0] * low + open[1] * high) / (open[0] + open[1]); }
  // Of the air and the wall together.
  float speed(int side, float of_air) const { return open[side] * of_air + (1 - open[side]) * speeds[side]; }

  std::array<float, 2> open, speeds;
};

// The neighbours on one side, along each axis.
Float4 beside(const Padded<float>& pressure, int at, int side) {
  const auto [x, y, z] = kPaddedStrides;
  return Float4{pressure[at + side * x], pressure[at + side * y], pressure[at + side * z], 0};
}

Int4 is_known(Float4 value) { return value >= -std::numeric_limits<float>::infinity(); }

// An unknown lane is not a number, and takes the mean of the neighbours that know it, if any do.
Float4 known_or_mean(const Padded<Float4>& near, int at) {
  if (!any_lane(~is_known(near[at]))) return near[at];
  Float4 sum{}, count{};
  for (const int stride : kPaddedStrides) {
    for (const Float4 other : {near[at - stride], near[at + stride]}) {
      sum += is_known(other) ? other : Float4{};
      count += is_known(other) ? Float4{} + 1 : Float4{};
    }
  }
  return is_known(near[at]) ? near[at] : sum / count;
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

void clear_in_solids(const Walls& walls, Scalars& pressure) {
  parallel_for(walls.size(), kTilesInTask, [&](std::size_t tile) {
    if (!walls[tile]) return;
    for_cells([&](int cell, int x, int y, int z) {
      const auto is_shut = [&](int axis) {
        return FacePair(*walls[tile], axis, x, y, z).open == std::array{0.0F, 0.0F};
      };
      if (is_shut(0) && is_shut(1) && is_shut(2)) pressure[tile][cell] = 0;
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
      at_centres[tile][cell] = near[at] - (beside(pressures, at, 1) - beside(pressures, at, -1)) / 2;
      on_faces[tile][cell] = Float4{through(at, 0), through(at, 1), through(at, 2), 0};
    });
    if (!walls[tile]) return;
    for_cells([&](int cell, int x, int y, int z) {
      for (int axis = 0; axis < 3; ++axis) {
        const FacePair faces(*walls[tile], axis, x, y, z);
        if (faces.is_open()) continue;
        const float low = on_faces[tile][cell][axis],
                    high = through(Padded<float>::index(x, y, z) + kPaddedStrides[axis], axis);
        on_faces[tile][cell][axis] = faces.speed(0, low);
        at_centres[tile][cell][axis] =
            faces.is_in_wall() ? (faces.speed(0, low) + faces.speed(1, high)) / 2 : faces.mean(low, high);
      }
    });
  });
}

void extend_into_walls(const Tiles& tiles, const Walls& walls, Field& field, Field& scratch) {
  constexpr int kLayers = 4;  // more than a body moves in a step, and than advection then reads behind its surface
  constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();
  if (std::ranges::none_of(walls, [](const auto& own) { return own != nullptr; })) return;
  const auto for_walled = [&](const auto& visit) {
    parallel_for(tiles.size(), kTilesInTask, [&](std::size_t tile) {
      if (walls[tile]) visit(tile);
    });
  };
  // Only the tiles with walls, and those beside them, are read.
  scratch.resize(tiles.size() + 1);
  scratch.back() = {};
  parallel_for(tiles.size(), kTilesInTask, [&](std::size_t tile) {
    const auto has_walls = [&](std::uint32_t near) { return near < tiles.size() && walls[near]; };
    if (std::ranges::none_of(tiles.around(tile).tiles, has_walls)) return;
    scratch[tile] = field[tile];
    if (!walls[tile]) return;
    for_cells([&](int cell, int x, int y, int z) {
      for (int axis = 0; axis < 3; ++axis) {
        if (FacePair(*walls[tile], axis, x, y, z).is_in_wall()) scratch[tile][cell][axis] = kUnknown;
      }
    });
  });
  std::vector<std::unique_ptr<TileOf<Float4>>> grown(tiles.size());
  for_walled([&](std::size_t tile) { grown[tile] = std::make_unique<TileOf<Float4>>(); });
  for (int layer = 0; layer < kLayers; ++layer) {
    for_walled([&](std::size_t tile) {
      const Padded<Float4> near(scratch, tiles, tile);
      for_cells([&](int cell, int x, int y, int z) {
        (*grown[tile])[cell] = known_or_mean(near, Padded<float>::index(x, y, z));
      });
    });
    for_walled([&](std::size_t tile) { scratch[tile] = *grown[tile]; });
  }
  for_walled([&](std::size_t tile) {
    for (int cell = 0; cell < kTileCells; ++cell)
      field[tile][cell] = is_known(scratch[tile][cell]) ? scratch[tile][cell] : field[tile][cell];
  });
}

void blend_acceleration(const Tiles& tiles, const Walls& walls, const Scalars& pressure, float kept, float gain,
                        Field& acceleration) {
  parallel_for(tiles.size(), kTilesInTask, [&](std::size_t tile) {
    const Padded<float> pressures(pressure, tiles, tile);
    for_cells([&](int cell, int x, int y, int z) {
      const int at = Padded<float>::index(x, y, z);
      const Float4 after = beside(pressures, at, 1), before = beside(pressures, at, -1);
      // At the grid's edge the pressure falls to exactly 0. That drop does not stay when the grid moves on.
      Float4 slope = (after != 0) & (before != 0) ? (after - before) / 2 : Float4{};
      for (int axis = 0; walls[tile] && axis < 3; ++axis) {
        const FacePair faces(*walls[tile], axis, x, y, z);
        if (faces.is_open()) continue;
        slope[axis] = faces.is_in_wall() ? 0 : faces.mean(pressures[at] - before[axis], after[axis] - pressures[at]);
      }
      acceleration[tile][cell] = acceleration[tile][cell] * kept - slope * gain;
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
