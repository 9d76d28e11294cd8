// The numeric half of BlockCholesky. Loops of fixed length are unrolled, so that a row of a block stays in registers.
#include "core/math/block_cholesky.h"

#include <algorithm>
#include <cmath>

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

// row -= weights' block
inline void subtract_rows(Vec6& row, const Vec6& weights, const Block6& block) {
  Vec6 sum = row;
#pragma GCC unroll 6
  for (int k = 0; k < 6; ++k) {
#pragma GCC unroll 6
    for (int j = 0; j < 6; ++j) sum[j] -= weights[k] * block[k][j];
  }
  row = sum;
}

// column -= block x
inline void subtract_product(Vec6& column, const Block6& block, const Vec6& x) {
#pragma GCC unroll 6
  for (int i = 0; i < 6; ++i) {
    const Vec6& row = block[i];
    column[i] -= (row[0] * x[0] + row[2] * x[2] + row[4] * x[4]) + (row[1] * x[1] + row[3] * x[3] + row[5] * x[5]);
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
  std::ranges::fill(diagonal_, Block6{});
  std::ranges::fill(below_, Block6{});
}

Block6& BlockCholesky::diagonal(std::uint32_t node) { return diagonal_[place_of_[node]]; }

void BlockCholesky::add_coupling(std::size_t pair, const Block6& block) {
  const Block6 lower = place_of_[pairs_[pair].a] > place_of_[pairs_[pair].b] ? block : transposed(block);
  Block6& sum = below_[block_of_pair_[pair]];
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < 6; ++j) sum[i][j] += lower[i][j];
  }
}

// A(i, j) -= L(i, k) L(j, k)' for column j, each earlier column k and each row i from j down.
void BlockCholesky::subtract_earlier_columns(std::uint32_t column) {
  std::vector<std::uint32_t>& block_in_row = scratch_;
  for (std::uint32_t block = column_starts_[column]; block < column_starts_[column + 1]; ++block) {
    block_in_row[rows_[block]] = block;
  }
  for (std::uint32_t entry = row_starts_[column]; entry < row_starts_[column + 1]; ++entry) {
    const auto [earlier, first] = row_entries_[entry];
    const Block6 right = transposed(below_[first]);
    for (std::uint32_t block = first; block < column_starts_[earlier + 1]; ++block) {
      Block6& target = block == first ? diagonal_[column] : below_[block_in_row[rows_[block]]];
      const Block6& left = below_[block];
      for (int i = 0; i < 6; ++i) subtract_rows(target[i], left[i], right);
    }
  }
}

bool BlockCholesky::factorise() {
  for (std::uint32_t column = 0; column < diagonal_.size(); ++column) {
    subtract_earlier_columns(column);
    if (!factorise_pivot(diagonal_[column])) return false;
    const Block6 pivot = diagonal_[column];
    for (std::uint32_t block = column_starts_[column]; block < column_starts_[column + 1]; ++block) {
      for (Vec6& row : below_[block]) solve_lower(pivot, row);
    }
  }
  return true;
}

void BlockCholesky::solve(std::span<Vec6> x) {
  for (std::size_t column = 0; column < diagonal_.size(); ++column) {
    Vec6 value = x[node_at_[column]];
    solve_lower(diagonal_[column], value);
    x[node_at_[column]] = value;
    for (std::uint32_t block = column_starts_[column]; block < column_starts_[column + 1]; ++block) {
      subtract_product(x[node_at_[rows_[block]]], below_[block], value);
    }
  }
  for (std::size_t column = diagonal_.size(); column-- > 0;) {
    Vec6 value = x[node_at_[column]];
    for (std::uint32_t block = column_starts_[column]; block < column_starts_[column + 1]; ++block) {
      subtract_rows(value, x[node_at_[rows_[block]]], below_[block]);
    }
    solve_upper(diagonal_[column], value);
    x[node_at_[column]] = value;
  }
}

}  // namespace kiln
