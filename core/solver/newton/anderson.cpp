#include "core/solver/newton/anderson.h"

namespace kiln {

void AndersonMixer::mix(std::span<Vec3> x, std::span<const Vec3> g, std::span<const double> weights) {
  std::rotate(history_, history_ + kDepth, history_ + kDepth + 1);
  Entry& newest = history_[0];
  newest.result.assign(g.begin(), g.end());
  newest.residual.resize(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) newest.residual[i] = g[i] - x[i];
  const int depth = std::min(count_++, kDepth);

  // Least squares over the differences from the newest residual, by the normal equations; the last column is their
  // right-hand side.
  double system[kDepth][kDepth + 1] = {};
  for (std::size_t i = 0; i < x.size(); ++i) {
    const auto is_zero = [&](const Entry& entry) { return entry.residual[i] == Vec3{}; };
    if (std::all_of(history_, history_ + depth + 1, is_zero)) continue;
    Vec3 columns[kDepth + 1];
    for (int k = 0; k < depth; ++k) columns[k] = (newest.residual[i] - history_[k + 1].residual[i]) * weights[i];
    columns[depth] = newest.residual[i] * weights[i];
    for (int row = 0; row < depth; ++row) {
      for (int k = 0; k <= depth; ++k) system[row][k] += dot(columns[row], columns[k]);
    }
  }
  for (int row = 0; row < depth; ++row) system[row][row] = system[row][row] * (1 + 1e-8) + 1e-300;
  for (int pivot = 0; pivot < depth; ++pivot) {
    for (int row = 0; row < depth; ++row) {
      const double factor = row == pivot ? 0 : system[row][pivot] / system[pivot][pivot];
      for (int k = pivot; k <= depth; ++k) system[row][k] -= factor * system[pivot][k];
    }
  }

  std::copy(g.begin(), g.end(), x.begin());
  for (int k = 0; k < depth; ++k) {
    const double share = system[k][depth] / system[k][k];
    if (!(std::abs(share) < 1e3)) continue;  // the history says nothing in this direction
    for (std::size_t i = 0; i < x.size(); ++i) x[i] -= (g[i] - history_[k + 1].result[i]) * share;
  }
}

}  // namespace kiln
