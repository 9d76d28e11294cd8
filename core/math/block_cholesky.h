// Cholesky factorisation of a sparse symmetric positive definite matrix of 6 x 6 blocks, one block row for each node.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace kiln {

using Vec6 = std::array<double, 6>;
using Block6 = std::array<Vec6, 6>;  // by rows

struct NodePair {
  std::uint32_t a = 0, b = 0;

  bool operator==(const NodePair&) const = default;
};

// Reusable: it keeps its memory from one pattern to the next.
class BlockCholesky {
 public:
  // Chooses an order with little fill. Pairs join two different nodes, and may repeat.
  void analyse(std::size_t nodes, std::span<const NodePair> pairs);

  // Multiplications and additions in one call of `factorise`, known after `analyse`.
  double factor_flops() const;

  // Sets every block to zero; call it before the blocks are added up.
  void clear();
  Block6& diagonal(std::uint32_t node);
  // Adds `block` at row pairs[pair].a and column pairs[pair].b, and its transpose opposite.
  void add_coupling(std::size_t pair, const Block6& block);

  // False if the matrix is not positive definite. The factor replaces the matrix, whose diagonal blocks are read on
  // and below their own diagonal.
  bool factorise();

  // Replaces the right-hand side with the solution.
  void solve(std::span<Vec6> x);

 private:
  // What earlier columns that have the same rows add to some later ones; see panel_product.h.
  struct Update {
    std::uint32_t first_column = 0, last_column = 0;
    std::uint32_t block = 0, targets = 0;  // so many rows of the last, from this block on, are those later columns
  };

  void choose_order();
  void find_fill();
  void find_panels();
  void list_updates();
  void apply(const Update& update, std::uint32_t first_row, std::uint32_t end_row);
  void subtract_earlier_panels(std::size_t panel);

  std::vector<NodePair> pairs_;
  std::vector<std::uint32_t> node_at_, place_of_;  // the order of elimination, and its inverse
  std::vector<std::uint32_t> block_of_pair_;
  double flops_ = 0;

  // The factor, in the order of elimination. Blocks below the diagonal are stored by columns, with rising rows.
  std::vector<Block6> diagonal_, below_;
  std::vector<std::uint32_t> column_starts_, rows_;
  std::vector<std::uint32_t> panel_starts_;   // columns
  std::vector<std::uint32_t> update_starts_;  // by the panel that they change
  std::vector<Update> updates_;

  std::vector<std::uint32_t> scratch_, next_;  // one for each node
  std::vector<std::uint32_t> first_child_;     // in the elimination tree
  std::vector<NodePair> sorted_pairs_;
};

}  // namespace kiln
