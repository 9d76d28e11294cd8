#include "core/air/poisson.h"

#include <utility>

#include "core/air/poisson_level.h"
#include "core/base/parallel_fold.h"

namespace kiln::air {
namespace {

// Of the sources' size. What is left over is taken up by the next step.
constexpr double kTolerance = 0.01;
constexpr int kMostIterations = 40;
// Two sweeps of Jacobi with these weights are Chebyshev's smoother for the upper five sixths of the spectrum.
constexpr float kFirstWeight = 0.57F, kSecondWeight = 1.73F;

template <int N>
[[gnu::always_inline]] inline void relax_tile(const TileWork<N>& work, const Block<N>& sources,
                                              const std::vector<Block<N>>& values, float weight, Block<N>& out) {
  Block<N> product;
  apply_matrix<N>(work.couplings, values, work.around, work.tile, product);
  const Block<N>& own = values[work.tile];
  for (std::size_t i = 0; i < product.size(); ++i)
    product[i] = own[i] + (sources[i] - product[i]) * work.couplings.inverse_diagonal[i] * weight;
  out = product;
}

// A coarse cell has eight fine ones' residuals, and its faces are twice as far apart and four times as large.
template <int N>
[[gnu::always_inline]] inline void restrict_tile(const TileWork<N>& work, const Block<N>& sources,
                                                 const std::vector<Block<N>>& values, Block<N / 2>& coarse) {
  constexpr int kHalf = N / 2;
  Block<N> residual;
  apply_matrix<N>(work.couplings, values, work.around, work.tile, residual);
  for (std::size_t i = 0; i < residual.size(); ++i) residual[i] = sources[i] - residual[i];
  for (int row = 0; row < kHalf * kHalf; ++row) {
    const float* first = &residual[2 * N * (row % kHalf + N * (row / kHalf))];
    std::array<float, N> sums;
    for (int x = 0; x < N; ++x) sums[x] = (first[x] + first[x + N]) + (first[x + N * N] + first[x + N * N + N]);
    for (int x = 0; x < kHalf; ++x) coarse[row * kHalf + x] = (sums[2 * x] + sums[2 * x + 1]) / 2;
  }
}

// The finest level is nearly all of the work.
KILN_HOT void relax(const TileWork<kTileWidth>& work, const TileOf<float>& sources, const Scalars& values, float weight,
                    TileOf<float>& out) {
  relax_tile(work, sources, values, weight, out);
}
KILN_HOT void restrict_residual(const TileWork<kTileWidth>& work, const TileOf<float>& sources, const Scalars& values,
                                Block<kTileWidth / 2>& coarse) {
  restrict_tile(work, sources, values, coarse);
}
KILN_HOT void multiply(const TileWork<kTileWidth>& work, const Scalars& values, TileOf<float>& out) {
  apply_matrix<kTileWidth>(work.couplings, values, work.around, work.tile, out);
}
template <int N>
void relax(const TileWork<N>& work, const Block<N>& sources, const std::vector<Block<N>>& values, float weight,
           Block<N>& out) {
  relax_tile(work, sources, values, weight, out);
}
template <int N>
void restrict_residual(const TileWork<N>& work, const Block<N>& sources, const std::vector<Block<N>>& values,
                       Block<N / 2>& coarse) {
  restrict_tile(work, sources, values, coarse);
}

double tile_dot(const TileOf<float>& a, const TileOf<float>& b) {
  Float4 even{}, odd{};
  for (int i = 0; i < kTileCells; i += 8) {
    even += load4(&a[i]) * load4(&b[i]);
    odd += load4(&a[i + 4]) * load4(&b[i + 4]);
  }
  return lane_sum(even + odd);
}

void add_scaled(TileOf<float>& sum, const TileOf<float>& term, float keep, float scale) {
  for (int i = 0; i < kTileCells; i += 4) {
    const Float4 value = load4(&sum[i]) * keep + load4(&term[i]) * scale;
    std::memcpy(&sum[i], &value, sizeof value);
  }
}

}  // namespace

struct PoissonSolver::Levels {
  std::tuple<Level<8>, Level<4>, Level<2>, Level<1>> all;
  const Tiles* tiles = nullptr;
  std::vector<std::uint32_t> walls;  // by tile: into each level's `walled`, or kNone
  Scalars way;

  template <int N>
  Level<N>& level() {
    return std::get<Level<N>>(all);
  }
  template <int N>
  TileWork<N> work(std::size_t tile) {
    return {level<N>().couplings(walls[tile]), tiles->around(tile), tile};
  }

  template <int N>
  void coarsen() {
    level<N>().resize(tiles->size());
    if constexpr (N > 1) {
      const Level<N>& fine = level<N>();
      Level<N / 2>& coarse = level<N / 2>();
      coarse.open = coarsened(fine.open);
      coarse.walled.resize(fine.walled.size());
      parallel_for(fine.walled.size(), Level<N>::kTask,
                   [&](std::size_t i) { coarse.walled[i] = coarsened(fine.walled[i]); });
      coarsen<N / 2>();
    }
  }

  // Symmetric Gauss-Seidel with over-relaxation, on one cell for each tile.
  void solve_coarsest() {
    constexpr float kOverRelaxation = 1.5F;
    constexpr int kSweeps = 4;
    Level<1>& own = level<1>();
    std::ranges::fill(own.solution, Block<1>{});
    const auto sweep = [&](std::size_t tile) {
      const TileWork<1> at = work<1>(tile);
      Block<1> product;
      apply_matrix<1>(at.couplings, own.solution, at.around, tile, product);
      own.solution[tile][0] += kOverRelaxation * (own.sources[tile][0] - product[0]) * at.couplings.inverse_diagonal[0];
    };
    for (int pass = 0; pass < kSweeps; ++pass) {
      for (std::size_t tile = 0; tile < tiles->size(); ++tile) sweep(tile);
      for (std::size_t tile = tiles->size(); tile-- > 0;) sweep(tile);
    }
  }

  // A V-cycle from the level's sources to its solution. It is symmetric, as conjugate gradients need.
  template <int N>
  void cycle() {
    if constexpr (N == 1) {
      solve_coarsest();
    } else {
      Level<N>& own = level<N>();
      Level<N / 2>& coarse = level<N / 2>();
      const auto each = [&](const auto& task) { parallel_for(tiles->size(), Level<N>::kTask, task); };
      each([&](std::size_t t) {
        Block<N> first = own.sources[t];
        const Block<N>& inverse = work<N>(t).couplings.inverse_diagonal;
        for (std::size_t i = 0; i < first.size(); ++i) first[i] *= inverse[i] * kFirstWeight;
        own.spare[t] = first;
      });
      each([&](std::size_t t) { relax(work<N>(t), own.sources[t], own.spare, kSecondWeight, own.solution[t]); });
      each([&](std::size_t t) { restrict_residual(work<N>(t), own.sources[t], own.solution, coarse.sources[t]); });
      cycle<N / 2>();
      each([&](std::size_t t) {
        for (int row = 0; row < N * N; ++row) {
          const float* from = &coarse.solution[t][N / 2 * (row % N / 2 + N / 2 * (row / N / 2))];
          std::array<float, N> doubled;
          for (int x = 0; x < N / 2; ++x) doubled[2 * x] = doubled[2 * x + 1] = from[x];
          for (int x = 0; x < N; ++x) own.solution[t][row * N + x] += doubled[x];
        }
      });
      each([&](std::size_t t) { relax(work<N>(t), own.sources[t], own.solution, kSecondWeight, own.spare[t]); });
      each([&](std::size_t t) { relax(work<N>(t), own.sources[t], own.spare, kFirstWeight, own.solution[t]); });
    }
  }
};

PoissonSolver::PoissonSolver() : levels_(std::make_unique<Levels>()) {
  Couplings<kTileWidth>& open = levels_->level<kTileWidth>().open;
  for (auto& faces : open.faces) faces.fill(1);
  open.sum_diagonal();
}

PoissonSolver::~PoissonSolver() = default;

void PoissonSolver::solve(const Tiles& tiles, std::span<const TileFaces* const> faces, Scalars& sources,
                          Scalars& pressure) {
  Levels& levels = *levels_;
  Level<kTileWidth>& finest = levels.level<kTileWidth>();
  levels.tiles = &tiles;
  levels.walls.clear();
  std::uint32_t walled = 0;
  for (const TileFaces* own : faces) levels.walls.push_back(own != nullptr ? walled++ : kNone);
  finest.walled.resize(walled);
  parallel_for(tiles.size(), kTilesInTask, [&](std::size_t tile) {
    if (faces[tile] == nullptr) return;
    finest.walled[levels.walls[tile]].faces = faces[tile]->open;
    finest.walled[levels.walls[tile]].vents = faces[tile]->vents;
    finest.walled[levels.walls[tile]].sum_diagonal();
  });
  std::swap(finest.sources, sources);
  levels.coarsen<kTileWidth>();
  Scalars &residual = finest.sources, &way = levels.way, &product = finest.spare;
  way.resize(tiles.size() + 1);
  way.back() = {};

  const auto sum = [&](const auto& term) {
    return parallel_fold(
        tiles.size(), 2 * kTilesInTask, 0.0, [&](double& total, std::size_t tile) { total += term(tile); },
        [](double& total, double more) { total += more; });
  };
  const double goal = square(kTolerance) * sum([&](std::size_t t) { return tile_dot(residual[t], residual[t]); });
  if (goal == 0) std::ranges::fill(pressure, TileOf<float>{});
  double size = sum([&](std::size_t t) {
    multiply(levels.work<kTileWidth>(t), pressure, product[t]);
    add_scaled(residual[t], product[t], 1, -1);
    way[t] = {};
    return tile_dot(residual[t], residual[t]);
  });
  double last_fit = 1;
  for (int iteration = 0; iteration < kMostIterations && size > goal; ++iteration) {
    levels.cycle<kTileWidth>();
    const double fit = sum([&](std::size_t t) { return tile_dot(residual[t], finest.solution[t]); });
    const auto keep = static_cast<float>(iteration == 0 ? 0 : fit / last_fit);
    last_fit = fit;
    parallel_for(tiles.size(), 2 * kTilesInTask,
                 [&](std::size_t t) { add_scaled(way[t], finest.solution[t], keep, 1); });
    const double curvature = sum([&](std::size_t t) {
      multiply(levels.work<kTileWidth>(t), way, product[t]);
      return tile_dot(way[t], product[t]);
    });
    if (!(curvature > 0 && fit > 0)) break;
    const auto stride = static_cast<float>(fit / curvature);
    size = sum([&](std::size_t t) {
      add_scaled(pressure[t], way[t], 1, stride);
      add_scaled(residual[t], product[t], 1, -stride);
      return tile_dot(residual[t], residual[t]);
    });
  }
  std::swap(finest.sources, sources);
}

}  // namespace kiln::air
