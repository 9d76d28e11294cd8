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

  // False if the matrix is not positive definite.
  bool factorise();

  // Replaces the right-hand side with the solution.
  void solve(std::span<Vec6> x);
};

}  // namespace kiln
