#include "core/deformable/linear/node_system.h"

#include <algorithm>
#include <numeric>

#include "core/base/parallel.h"

namespace kiln {

SparseRows::SparseRows(std::size_t rows, std::vector<std::pair<std::uint32_t, std::uint32_t>> entries)
    : starts(rows + 1) {
  std::ranges::sort(entries);
  entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
  columns.reserve(entries.size());
  for (const auto& [row, column] : entries) {
    ++starts[row + 1];
    columns.push_back(column);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
}

std::uint32_t SparseRows::find(std::uint32_t row, std::uint32_t column) const {
  const auto end = columns.begin() + starts[row + 1],
             found = std::lower_bound(columns.begin() + starts[row], end, column);
  return found != end && *found == column ? found - columns.begin() : kNone;
}

void NodeSystem::reset(std::size_t nodes, bool with_hessian) {
  wants_hessian = with_hessian;
  gradient.resize(nodes);
  if (!with_hessian) return;
  diagonal.resize(nodes);
  lower.resize(nodes);
  for (std::vector<Block>& row : lower) row.clear();
  rank_ones.clear();
  sheet_blocks.clear();
  sheet_scalars.clear();
}

void NodeSystem::absorb_sheets() {
  for_whole_diagonal(0, diagonal.size(), [&](std::size_t node, const Mat3& whole) { diagonal[node] = whole; });
  const auto absorb = [&](std::uint32_t first, const SparseRows& rows, const auto& value_at) {
    for (std::uint32_t row = 0; row < rows.rows(); ++row) {
      for (std::uint32_t at = rows.starts[row]; at < rows.starts[row + 1] && rows.columns[at] < row; ++at)
        add(first + row, first + rows.columns[at], value_at(at));
    }
  };
  for (const SheetBlocks& sheet : sheet_blocks)
    absorb(sheet.first, sheet.lower, [&](std::uint32_t at) { return narrow(sheet.values[at]); });
  for (const SheetScalars& sheet : sheet_scalars)
    absorb(sheet.first, sheet.others, [&](std::uint32_t at) { return kIdentity * (sheet.values[at] * sheet.scale); });
  sheet_blocks.clear();
  sheet_scalars.clear();
}

std::pair<double, double> NodeSystem::forms(std::span<const Vec3> a, std::span<const Vec3> b) const {
  std::vector<std::pair<double, double>> sums(chunk_count(a.size(), kNodesInATask));
  parallel_chunks(a.size(), kNodesInATask, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    double aa = 0, ab = 0;
    auto blocks = sheet_blocks.begin();
    auto scalars = sheet_scalars.begin();
    for_whole_diagonal(begin, end, [&](std::size_t row, const Mat3& own) {
      Vec3 whole = own * a[row], on_a, on_b;  // the row's products: on and beside the diagonal, and below it
      const auto add_lower = [&](std::size_t column, const Mat3& block) {
        on_a += block * a[column];
        on_b += block * b[column];
      };
      for (const auto& [column, block] : lower[row]) add_lower(column, block);
      if (reaches(blocks, sheet_blocks, row)) {
        const std::uint32_t* const starts = &blocks->lower.starts[row - blocks->first];
        for (std::uint32_t at = starts[0]; at < starts[1]; ++at)
          add_lower(blocks->first + blocks->lower.columns[at], narrow(blocks->values[at]));
      }
      if (reaches(scalars, sheet_scalars, row)) {
        const std::uint32_t* const starts = &scalars->others.starts[row - scalars->first];
        for (std::uint32_t at = starts[0]; at < starts[1]; ++at)
          whole += a[scalars->first + scalars->others.columns[at]] * (scalars->values[at] * scalars->scale);
      }
      aa += dot(a[row], whole + on_a * 2);
      ab += dot(b[row], whole + on_a) + dot(a[row], on_b);
    });
    sums[chunk] = {aa, ab};
  });
  for (const auto& [first, vector] : rank_ones) {
    double on_a = 0, on_b = 0;
    for (std::size_t i = 0; i < vector.size(); ++i) {
      on_a += dot(vector[i], a[first + i]);
      on_b += dot(vector[i], b[first + i]);
    }
    sums.emplace_back(on_a * on_a, on_a * on_b);
  }
  std::pair<double, double> total;
  for (const auto& [aa, ab] : sums) total = {total.first + aa, total.second + ab};
  return total;
}

void add_spring_blocks(NodeSystem& system, std::span<const std::uint32_t> nodes, std::span<const double> weights,
                       std::uint32_t body_node, const Vec3& arm, const Mat3& stiffness) {
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) system.add(nodes[i], nodes[j], stiffness * (weights[i] * weights[j]));
  }
  if (body_node == kNone) return;
  const Mat3 lever = crossing(arm) * stiffness;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    system.add(body_node, nodes[i], stiffness * -weights[i]);
    system.add(body_node + 1, nodes[i], lever * -weights[i]);
  }
  system.add(body_node, body_node, stiffness);
  system.add(body_node + 1, body_node, lever);
  system.add(body_node + 1, body_node + 1, lever * crossing(-arm));
}

}  // namespace kiln
