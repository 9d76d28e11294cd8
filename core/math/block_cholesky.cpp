// The numeric half of BlockCholesky. Loops of fixed length are unrolled, so that a row of a block stays in registers.
#include "core/math/block_cholesky.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/ids.h"
#include "core/base/parallel.h"
#include "core/math/panel_product.h"
#include "core/math/wide.h"

namespace kiln {
namespace {

Block6 transposed(const Block6& a) {
  Block6 result;
#pragma GCC unroll 6
  for (int i = 0; i < 6; ++i) {
#pragma GCC unroll 6
    for (int j = 0; j < 6; ++j) result[i][j] = a[j][i];
  }
  return result;
}

using Double4 = double __attribute__((vector_size(32)));
using Double2 = double __attribute__((vector_size(16)));

// A row of a block, in registers.
struct Row {
  Double4 head;
  Double2 tail;

  KILN_INLINE explicit Row(const Vec6& row) {
    std::memcpy(&head, row.data(), sizeof head);
    std::memcpy(&tail, row.data() + 4, sizeof tail);
  }
  KILN_INLINE Row(const Double4& first, const Double2& last) : head(first), tail(last) {}

  KILN_INLINE void store(Vec6& row) const {
    std::memcpy(row.data(), &head, sizeof head);
    std::memcpy(row.data() + 4, &tail, sizeof tail);
  }
};

// row -= weights' block. It is summed in pairs, so that the row waits for one subtraction alone.
KILN_INLINE void subtract_rows(Row& row, const Vec6& w, const Block6& block) {
  const Row a(block[0]), b(block[1]), c(block[2]), d(block[3]), e(block[4]), f(block[5]);
  row.head -= (a.head * w[0] + b.head * w[1]) + (c.head * w[2] + d.head * w[3]) + (e.head * w[4] + f.head * w[5]);
  row.tail -= (a.tail * w[0] + b.tail * w[1]) + (c.tail * w[2] + d.tail * w[3]) + (e.tail * w[4] + f.tail * w[5]);
}

// column -= block x
KILN_INLINE void subtract_product(Vec6& column, const Block6& block, const Row& x) {
#pragma GCC unroll 3
  for (int i = 0; i < 6; i += 2) {
    const Row upper(block[i]), lower(block[i + 1]);
    const Double4 p = upper.head * x.head, q = lower.head * x.head;
    const Double4 heads = __builtin_shufflevector(p, q, 0, 4, 2, 6) + __builtin_shufflevector(p, q, 1, 5, 3, 7);
    const Double2 r = upper.tail * x.tail, s = lower.tail * x.tail;
    Double2 sums;
    std::memcpy(&sums, &column[i], sizeof sums);
    sums -= (__builtin_shufflevector(heads, heads, 0, 1) + __builtin_shufflevector(heads, heads, 2, 3)) +
            (__builtin_shufflevector(r, s, 0, 2) + __builtin_shufflevector(r, s, 1, 3));
    std::memcpy(&column[i], &sums, sizeof sums);
  }
}

// Leaves L below the diagonal, and the reciprocals of L's diagonal on it.
bool factorise_pivot(Block6& a) {
#pragma GCC unroll 6
  for (int j = 0; j < 6; ++j) {
    if (!(a[j][j] > 0) || std::isinf(a[j][j])) return false;
    a[j][j] = 1 / std::sqrt(a[j][j]);
#pragma GCC unroll 6
    for (int i = j + 1; i < 6; ++i) {
      a[i][j] *= a[j][j];
#pragma GCC unroll 6
      for (int k = j + 1; k <= i; ++k) a[i][k] -= a[i][j] * a[k][j];
    }
  }
  return true;
}

inline void solve_lower(const Block6& pivot, Vec6& x) {
#pragma GCC unroll 6
  for (int i = 0; i < 6; ++i) {
    double sum = x[i];
#pragma GCC unroll 6
    for (int k = 0; k < i; ++k) sum -= pivot[i][k] * x[k];
    x[i] = sum * pivot[i][i];
  }
}

inline void solve_upper(const Block6& pivot, Vec6& x) {
#pragma GCC unroll 6
  for (int i = 5; i >= 0; --i) {
    double sum = x[i];
#pragma GCC unroll 6
    for (int k = 5; k > i; --k) sum -= pivot[k][i] * x[k];
    x[i] = sum * pivot[i][i];
  }
}

}  // namespace

double BlockCholesky::factor_flops() const { return flops_; }

void BlockCholesky::clear() {
  diagonal_.assign(node_at_.size(), {});
  below_.assign(rows_.size(), {});
}

Block6& BlockCholesky::diagonal(std::uint32_t node) { return diagonal_[place_of_[node]]; }

void BlockCholesky::add_coupling(std::size_t pair, const Block6& block) {
  const Block6 lower = place_of_[pairs_[pair].a] > place_of_[pairs_[pair].b] ? block : transposed(block);
  Block6& sum = below_[block_of_pair_[pair]];
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < 6; ++j) sum[i][j] += lower[i][j];
  }
}

// Only to the rows in the range.
void BlockCholesky::apply(const Update& update, std::uint32_t first_row, std::uint32_t end_row) {
  const std::span rows(rows_.data() + update.block, column_starts_[update.last_column + 1] - update.block);
  PanelProduct product{.width = update.last_column + 1 - update.first_column,
                       .rows = rows.data(),
                       .targets = update.targets,
                       .end = rows.size(),
                       .diagonal = diagonal_.data(),
                       .below = below_.data(),
                       .column_starts = column_starts_.data(),
                       .from_end = scratch_.data()};
  if (first_row > 0) product.begin = std::ranges::lower_bound(rows, first_row) - rows.begin();
  if (end_row != kNone) product.end = std::ranges::lower_bound(rows, end_row) - rows.begin();
  for (std::size_t k = 0; k < product.width; ++k)
    product.columns[k] = &below_[column_starts_[update.first_column + k + 1] - rows.size()];
  if (product.begin < product.end) subtract(product);
}

void BlockCholesky::subtract_earlier_panels(std::size_t panel) {
  // So many rows of a panel stay in the second-level cache, and are worth a thread.
  constexpr std::size_t kRows = 96;
  const std::uint32_t first = column_starts_[panel_starts_[panel]], end = column_starts_[panel_starts_[panel] + 1];
  for (std::uint32_t block = first; block < end; ++block) scratch_[rows_[block]] = end - block;
  const std::size_t rows = end - first, chunks = std::max<std::size_t>(1, chunk_count(rows, kRows));
  const auto row_at = [&](std::size_t chunk) {
    return chunk == 0 ? 0 : chunk == chunks ? kNone : rows_[first + rows * chunk / chunks];
  };
  parallel_for(chunks, 1, [&](std::size_t chunk) {
    for (std::uint32_t u = update_starts_[panel]; u < update_starts_[panel + 1]; ++u)
      apply(updates_[u], row_at(chunk), row_at(chunk + 1));
  });
}

KILN_HOT bool BlockCholesky::factorise() {
  for (std::size_t panel = 0; panel + 1 < panel_starts_.size(); ++panel) {
    subtract_earlier_panels(panel);
    const std::uint32_t first = panel_starts_[panel];
    for (std::uint32_t column = first; column < panel_starts_[panel + 1]; ++column) {
      if (column > first) apply({first, column - 1, column_starts_[column - 1], 1}, 0, kNone);
      if (!factorise_pivot(diagonal_[column])) return false;
      const Block6 pivot = diagonal_[column];
      for (std::uint32_t block = column_starts_[column]; block < column_starts_[column + 1]; ++block) {
        for (Vec6& row : below_[block]) solve_lower(pivot, row);
      }
    }
  }
  return true;
}

KILN_HOT void BlockCholesky::solve(std::span<Vec6> x) {
  for (std::size_t column = 0; column < diagonal_.size(); ++column) {
    Vec6 value = x[node_at_[column]];
    solve_lower(diagonal_[column], value);
    x[node_at_[column]] = value;
    const Row solved(value);
    for (std::uint32_t block = column_starts_[column]; block < column_starts_[column + 1]; ++block) {
      subtract_product(x[node_at_[rows_[block]]], below_[block], solved);
    }
  }
  for (std::size_t column = diagonal_.size(); column-- > 0;) {
    Row value(x[node_at_[column]]);
    for (std::uint32_t block = column_starts_[column + 1]; block-- > column_starts_[column];)
      subtract_rows(value, x[node_at_[rows_[block]]], below_[block]);
    value.store(x[node_at_[column]]);
    solve_upper(diagonal_[column], x[node_at_[column]]);
  }
}

}  // namespace kiln
