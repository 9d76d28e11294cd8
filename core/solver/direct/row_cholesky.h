// Cholesky factorisation of J M^-1 J', a sparse symmetric matrix of 3 x 3 blocks that is singular where rows are
// redundant. Block rows are eliminated in the order of their indices.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/math/wide.h"

namespace kiln {

using RowEnds = std::array<std::uint32_t, 2>;  // either may be kNone
using RowMask = std::uint8_t;                  // bit k stands for row k of a block
inline constexpr RowMask kAllRows = 7;

class RowCholesky {
 public:
  // Two block rows that act on one body.
  struct Coupling {
    std::uint32_t first = 0, second = 0;  // first < second
    std::uint32_t entry = 0;              // for `below`
    std::uint8_t first_end = 0, second_end = 0;
  };

  // A block row of three sparse vectors.
  struct Term {
    std::uint32_t row = 0;
    WideMat3 value;
  };

  // Takes the bodies that each block row acts on. False if the factor would be far from sparse.
  bool analyse(std::span<const RowEnds> ends, std::size_t bodies);

  std::span<const Coupling> couplings() const { return couplings_; }
  void clear_below();
  WideMat3& below(std::uint32_t entry) { return below_[entry]; }  // in the second's row and the first's column
  WideMat3& diagonal(std::size_t block) { return diagonal_[block]; }

  // The factor replaces the matrix. Only the rows in `used` count. A row is taken out of it if its pivot is below
  // `least_pivot` times its own diagonal element, which means that the rows before it already do its work.
  void factorise(std::span<RowMask> used, double least_pivot);

  // Replaces the right-hand side with the solution, which is zero in the unused rows.
  void solve(std::span<Wide3> x) const {
    forward(x);
    backward(x);
  }
  // Its two halves: L^-1 and L'^-1, where the matrix is L L'.
  void forward(std::span<Wide3> x) const;
  void backward(std::span<Wide3> x) const;

  // L^-1 for three sparse right-hand sides, which are first added up in `sparse_side`. Their block rows must be
  // coupled to a row in `starts`, and come no earlier. Appends the result's blocks, and clears the right-hand sides.
  WideMat3& sparse_side(std::size_t row) { return sparse_side_[row]; }
  void forward_sparse(RowEnds starts, std::vector<Term>& terms);

 private:
  bool find_couplings(std::size_t bodies, std::size_t budget);
  bool find_fill(std::size_t budget);
  std::uint32_t entry_at(std::uint32_t row, std::uint32_t column) const;

  std::vector<RowEnds> ends_;
  std::vector<Coupling> couplings_;

  // The factor L, by the rows of L' with rising columns. In place of each diagonal block is its inverse.
  std::vector<WideMat3> diagonal_, below_;
  std::vector<std::uint32_t> row_starts_, columns_;
  std::vector<std::uint32_t> targets_;  // the entry that each product of two entries in a row is taken from

  std::vector<Vec3> scale_;
  std::vector<WideMat3> sparse_side_;
  std::vector<std::uint32_t> first_, next_;  // linked lists
};

}  // namespace kiln
