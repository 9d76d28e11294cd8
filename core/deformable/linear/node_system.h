// The gradient and the Hessian of an energy, over nodes that have three unknowns each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/ids.h"
#include "core/math/wide.h"

namespace kiln {

// The matrix of a cross product from the left.
constexpr Mat3 crossing(const Vec3& a) { return {{0, a.z, -a.y}, {-a.z, 0, a.x}, {a.y, -a.x, 0}}; }

constexpr Mat3 plus_diagonal(Mat3 m, double k) {
  m.x.x += k;
  m.y.y += k;
  m.z.z += k;
  return m;
}

inline constexpr std::size_t kNodesInATask = 1024;  // chosen as a trade between overhead and balance

// Where a sparse matrix has entries, by rows.
struct SparseRows {
  std::vector<std::uint32_t> starts, columns;

  SparseRows() = default;
  // From rows and columns, in any order and with repeats.
  SparseRows(std::size_t rows, std::vector<std::pair<std::uint32_t, std::uint32_t>> entries);

  std::size_t rows() const { return starts.empty() ? 0 : starts.size() - 1; }
  std::uint32_t find(std::uint32_t row, std::uint32_t column) const;  // kNone if there is no such entry
};

struct NodeSystem {
  struct Block {
    std::uint32_t column = 0;
    Mat3 value;
  };
  // The outer product of a vector with itself, from the node `first` on. It would fill the matrix.
  struct RankOne {
    std::uint32_t first = 0;
    std::vector<Vec3> vector;
  };

  // A sheet keeps its own part of the Hessian, since that always has the same entries. Its nodes start at `first`.
  // These parts resist no translation of the whole.
  struct SheetBlocks {
    std::uint32_t first = 0;
    const SparseRows& lower;
    std::span<WideMat3> values, diagonal;
  };
  // Multiples of the identity, on both sides of the diagonal.
  struct SheetScalars {
    std::uint32_t first = 0;
    const SparseRows& others;
    std::span<const float> values;
    std::span<const double> diagonal;
    double scale = 1;
  };

  std::vector<Vec3> gradient;

  // The Hessian is added up only if it is wanted, and otherwise stays as it was.
  bool wants_hessian = false;
  std::vector<Mat3> diagonal;
  std::vector<std::vector<Block>> lower;  // by row
  std::vector<RankOne> rank_ones;
  std::vector<SheetBlocks> sheet_blocks;
  std::vector<SheetScalars> sheet_scalars;

  // The caller then sets each gradient, and if there is a Hessian each block of its diagonal.
  void reset(std::size_t nodes, bool with_hessian);

  // Adds the sheets' parts to the rest.
  void absorb_sheets();

  // With H the Hessian: a' H a and a' H b.
  std::pair<double, double> forms(std::span<const Vec3> a, std::span<const Vec3> b) const;

  // Calls visit(node, block) for the diagonal, with the sheets' parts, from one node to before another.
  template <class Visit>
  KILN_INLINE void for_whole_diagonal(std::size_t begin, std::size_t end, const Visit& visit) const {
    auto blocks = sheet_blocks.begin();
    auto scalars = sheet_scalars.begin();
    for (std::size_t node = begin; node < end; ++node) {
      Mat3 sum = diagonal[node];
      if (reaches(blocks, sheet_blocks, node)) sum = sum + narrow(blocks->diagonal[node - blocks->first]);
      if (reaches(scalars, sheet_scalars, node))
        sum = plus_diagonal(sum, scalars->diagonal[node - scalars->first] * scalars->scale);
      visit(node, sum);
    }
  }

  // Advances through sheets, for nodes that rise. Returns whether it is then at one that has the node.
  template <class Sheets>
  KILN_INLINE static bool reaches(typename Sheets::const_iterator& sheet, const Sheets& sheets, std::size_t node) {
    while (sheet != sheets.end() && sheet->first + sheet->diagonal.size() <= node) ++sheet;
    return sheet != sheets.end() && sheet->first <= node;
  }

  // Adds a block, and off the diagonal its transpose opposite.
  [[gnu::always_inline]] void add(std::uint32_t row, std::uint32_t column, const Mat3& block) {
    Mat3& sum = row == column ? diagonal[row] : lower_block(std::max(row, column), std::min(row, column));
    sum = sum + (row < column ? transposed(block) : block);
  }

  Mat3& lower_block(std::uint32_t row, std::uint32_t column) {
    for (Block& block : lower[row]) {
      if (block.column == column) return block.value;
    }
    return lower[row].emplace_back(Block{column, {}}).value;
  }
};

// Adds the Hessian of a spring of this stiffness between a weighted sum of nodes and a point of a body, if there is
// one.
void add_spring_blocks(NodeSystem& system, std::span<const std::uint32_t> nodes, std::span<const double> weights,
                       std::uint32_t body_node, const Vec3& arm, const Mat3& stiffness);

}  // namespace kiln
