// Equality (bilateral) constraint rows, called held rows for short, such as the locks of joints, and the factor of J J'
// that finds their impulses. Velocities are scaled as in problem.h.
#pragma once

#include "core/solver/direct/row_cholesky.h"
#include "core/solver/problem.h"

namespace kiln {

struct WideVelocity {
  Wide3 linear, angular;
};

// Three rows on two nodes. Each matrix takes a velocity to the rows' speeds.
struct Jacobian {
  WideMat3 linear;
  std::array<WideMat3, 2> angular;  // with the sign of the end; 0 for kNone
  RowEnds nodes{kNone, kNone};
  std::array<double, 2> scales{};  // 1 / sqrt(mass), with the sign of the end; 0 for kNone
  bool along_axes = false;         // `linear` is the identity, which spares half of the products

  // J v
  KILN_INLINE Wide3 along(std::span<const WideVelocity> velocities) const {
    Wide3 shift, turn;
    if (nodes[0] != kNone) {
      shift = velocities[nodes[0]].linear * scales[0];
      turn = angular[0] * velocities[nodes[0]].angular;
    }
    if (nodes[1] != kNone) {
      shift += velocities[nodes[1]].linear * scales[1];
      turn += angular[1] * velocities[nodes[1]].angular;
    }
    return turn + (along_axes ? shift : linear * shift);
  }

  // Adds J'L.
  KILN_INLINE void push(const Wide3& impulse, std::span<WideVelocity> velocities) const {
    const Wide3 shift = along_axes ? impulse : transposed_times(linear, impulse);
#pragma GCC unroll 2
    for (int end = 0; end < 2; ++end) {
      if (nodes[end] == kNone) continue;
      velocities[nodes[end]].linear += shift * scales[end];
      velocities[nodes[end]].angular += transposed_times(angular[end], impulse);
    }
  }

  // J J'
  KILN_INLINE WideMat3 mobility() const {
    const double inverse_mass = square(scales[0]) + square(scales[1]);
    const WideMat3 turns = times_transposed(angular[0], angular[0]) + times_transposed(angular[1], angular[1]);
    return turns + (along_axes ? linear : times_transposed(linear, linear)) * inverse_mass;
  }
};

// Holds scratch memory only: a result never depends on an earlier call.
class EqualityRows {
 public:
  struct Block {
    const Jacobian* rows = nullptr;
    std::uint32_t owner = 0;  // for the caller
    RowMask held = 0;
    double compliance = 0;  // of row x
  };

  void clear() { added_.clear(); }
  void add(const Block& block) { added_.push_back(block); }

  // Orders the blocks so that those at `root` come last, chooses rows that are independent, and factorises. False if
  // the blocks form too dense a web.
  bool arrange(std::size_t nodes, std::uint32_t root);
  // For Jacobians that have changed a little, with the same choice of rows.
  void factorise();

  // In the order of elimination, which is also that of the factor's vectors.
  std::span<const Block> blocks() const { return blocks_; }
  const RowCholesky& factor() const { return matrix_; }

  // Appends the columns of L^-1 J K', for other rows K. They are zero but on the way from K's nodes to the root.
  void respond(const Jacobian& other, std::vector<RowCholesky::Term>& terms);

  // Spreads impulses evenly over the rows, with the same effect. That loses the factor.
  bool has_redundant_rows() const { return has_redundant_rows_; }
  void share(std::span<Wide3> impulses);

 private:
  void find_order(std::uint32_t root);
  void list_by_node();
  void assemble(double softness);

  std::vector<Block> added_, blocks_;
  std::vector<RowEnds> added_ends_, ends_;
  std::uint32_t root_ = kNone;
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> first_, next_;  // lists by node, of 2 * block + end
  std::vector<std::uint32_t> rank_, queue_;
  bool sparse_ = true, has_redundant_rows_ = false;

  std::vector<RowMask> independent_, used_;
  RowCholesky matrix_;
  std::vector<Wide3> solution_;
  std::vector<WideVelocity> response_;
};

}  // namespace kiln
