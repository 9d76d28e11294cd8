// One level of the multigrid, on which a tile is N cells wide.
#pragma once

#include "core/air/poisson.h"
#include "core/base/cpu_clones.h"

namespace kiln::air {

template <int N>
using Block = std::array<float, N * N * N>;

template <int N>
struct Couplings {
  std::array<std::array<float, (N + 1) * N * N>, 3> faces;
  Block<N> vents, diagonal, inverse_diagonal;

  static constexpr int face(int axis, int x, int y, int z) {
    return x + (N + (axis == 0 ? 1 : 0)) * (y + (N + (axis == 1 ? 1 : 0)) * z);
  }

  void sum_diagonal() {
    // Air that is shut in has no pressure outside to go by. This trace of a leak gives it one.
    constexpr float kLeak = 1e-5F * kTileWidth * kTileWidth / (N * N);
    for (int cell = 0; cell < N * N * N; ++cell) {
      const int x = cell % N, y = cell / N % N, z = cell / (N * N);
      const float sum = faces[0][face(0, x, y, z)] + faces[0][face(0, x + 1, y, z)] + faces[1][face(1, x, y, z)] +
                        faces[1][face(1, x, y + 1, z)] + faces[2][face(2, x, y, z)] + faces[2][face(2, x, y, z + 1)];
      diagonal[cell] = sum + vents[cell] + kLeak;
      inverse_diagonal[cell] = sum > 0 ? 1 / diagonal[cell] : 0;
    }
  }
};

// A coarse face is as open as its four fine ones are on average. Vents are summed as residuals are.
template <int N>
Couplings<N / 2> coarsened(const Couplings<N>& fine) {
  constexpr int kHalf = N / 2;
  Couplings<kHalf> coarse{};
  for (int axis = 0; axis < 3; ++axis) {
    for (int z = 0; z < N + (axis == 2 ? 1 : 0); z += axis == 2 ? 2 : 1) {
      for (int y = 0; y < N + (axis == 1 ? 1 : 0); y += axis == 1 ? 2 : 1) {
        for (int x = 0; x < N + (axis == 0 ? 1 : 0); x += axis == 0 ? 2 : 1)
          coarse.faces[axis][coarse.face(axis, x / 2, y / 2, z / 2)] += fine.faces[axis][fine.face(axis, x, y, z)] / 4;
      }
    }
  }
  for (int cell = 0; cell < N * N * N; ++cell)
    coarse.vents[cell % N / 2 + kHalf * (cell / N % N / 2 + kHalf * (cell / (N * N) / 2))] += fine.vents[cell] / 2;
  coarse.sum_diagonal();
  return coarse;
}

template <int N>
struct Level {
  static constexpr std::size_t kTask = kTilesInTask * (kTileWidth / N) * (kTileWidth / N) * 2;

  Couplings<N> open;
  std::vector<Couplings<N>> walled;
  std::vector<Block<N>> sources, solution, spare;

  const Couplings<N>& couplings(std::uint32_t index) const { return index == kNone ? open : walled[index]; }
  void resize(std::size_t tiles) {
    for (std::vector<Block<N>>* blocks : {&sources, &solution, &spare}) {
      blocks->resize(tiles + 1);
      blocks->back() = {};
    }
  }
};

// What a cycle needs to know of one tile.
template <int N>
struct TileWork {
  const Couplings<N>& couplings;
  const Around& around;
  std::size_t tile;
};

// The matrix times `values`, for one tile.
template <int N>
[[gnu::always_inline]] inline void apply_matrix(const Couplings<N>& couplings, const std::vector<Block<N>>& values,
                                                const Around& around, std::size_t tile, Block<N>& out) {
  const auto beside = [&](int axis, int side) { return values[around.beside(axis, side)].data(); };
  const float *own = values[tile].data(), *left = beside(0, -1), *right = beside(0, 1), *below = beside(1, -1),
              *above = beside(1, 1), *behind = beside(2, -1), *ahead = beside(2, 1);
  // Rows are copied out whole before any is read across, or each read would wait for the stores that it straddles.
  std::array<float, (N + 2) * N * N> rows;
  for (int row = 0; row < N * N; ++row) {
    rows[row * (N + 2)] = left[row * N + N - 1];
    std::memcpy(&rows[row * (N + 2) + 1], own + row * N, N * sizeof(float));
    rows[row * (N + 2) + N + 1] = right[row * N];
  }
  Block<N> result;
  const auto& [along_x, along_y, along_z] = couplings.faces;
  for (int z = 0; z < N; ++z) {
    for (int y = 0; y < N; ++y) {
      const int first = N * (y + N * z);
      const float *row = &rows[(N + 2) * (y + N * z)], *diagonal = &couplings.diagonal[first];
      const float* lower = y > 0 ? own + first - N : below + first + N * (N - 1);
      const float* upper = y < N - 1 ? own + first + N : above + first - N * (N - 1);
      const float* back = z > 0 ? own + first - N * N : behind + first + N * N * (N - 1);
      const float* front = z < N - 1 ? own + first + N * N : ahead + first - N * N * (N - 1);
      const float *wx = &along_x[couplings.face(0, 0, y, z)], *wy = &along_y[couplings.face(1, 0, y, z)],
                  *wz = &along_z[couplings.face(2, 0, y, z)];
      for (int x = 0; x < N; ++x) {
        result[first + x] = diagonal[x] * row[x + 1] - (wx[x] * row[x] + wx[x + 1] * row[x + 2]) -
                            (wy[x] * lower[x] + wy[x + N] * upper[x]) - (wz[x] * back[x] + wz[x + N * N] * front[x]);
      }
    }
  }
  out = result;
}

}  // namespace kiln::air
