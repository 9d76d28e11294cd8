#include "core/solver/direct/equality_rows.h"

#include <utility>

namespace kiln {
namespace {

// A row is redundant if less than this part of its mobility is left once the rows before it are held. Mass ratios
// beyond its inverse look the same, and are then left to Newton. It is chosen some digits above the rounding of a
// double.
constexpr double kLeastPivot = 1e-11;
// Redundant rows share their force as if each were this soft against its own mobility.
constexpr double kSharingSoftness = 1e-9;

// P Q', through the node that is at the given end of each.
KILN_INLINE WideMat3 mobility_between(const Jacobian& p, int p_end, const Jacobian& q, int q_end) {
  const WideMat3 turns = times_transposed(p.angular[p_end], q.angular[q_end]);
  return turns + (q.along_axes ? p.linear : times_transposed(p.linear, q.linear)) * (p.scales[p_end] * q.scales[q_end]);
}

}  // namespace

// Of ends_, each list in rising order.
void EqualityRows::list_by_node() {
  std::ranges::fill(first_, kNone);
  next_.resize(2 * ends_.size());
  for (std::uint32_t slot = next_.size(); slot-- > 0;) {
    const std::uint32_t node = ends_[slot / 2][slot % 2];
    if (node != kNone) next_[slot] = std::exchange(first_[node], slot);
  }
}

// Against a breadth-first walk over the nodes. That leaves no fill in a tree, and a narrow band in a ladder.
void EqualityRows::find_order(std::uint32_t root) {
  ends_ = added_ends_;
  list_by_node();
  rank_.assign(first_.size(), kNone);
  queue_.clear();
  order_.clear();
  const auto reach = [&](std::uint32_t node) {
    if (node == kNone || rank_[node] != kNone) return;
    rank_[node] = queue_.size();
    queue_.push_back(node);
  };
  std::uint32_t visited = 0;
  const auto walk_from = [&](std::uint32_t start) {
    for (reach(start); visited < queue_.size(); ++visited) {
      for (std::uint32_t slot = first_[queue_[visited]]; slot != kNone; slot = next_[slot]) {
        const std::uint32_t other = ends_[slot / 2][1 - slot % 2];
        reach(other);
        if (other == kNone || rank_[other] > visited) order_.push_back(slot / 2);
      }
    }
  };
  walk_from(root);
  for (std::uint32_t node = 0; node < first_.size(); ++node) walk_from(node);
  std::ranges::reverse(order_);
  for (std::size_t row = 0; row < order_.size(); ++row) ends_[row] = added_ends_[order_[row]];
  list_by_node();
}

bool EqualityRows::arrange(std::size_t nodes, std::uint32_t root) {
  const auto ends_of = [](const Block& block) { return block.rows->nodes; };
  if (root != root_ || nodes != first_.size() || !std::ranges::equal(added_, added_ends_, {}, ends_of)) {
    root_ = root;
    first_.resize(nodes);
    added_ends_.resize(added_.size());
    std::ranges::transform(added_, added_ends_.begin(), ends_of);
    find_order(root);
    sparse_ = matrix_.analyse(ends_, nodes);
  }
  if (!sparse_) return false;
  blocks_.resize(added_.size());
  independent_.resize(added_.size());
  for (std::size_t row = 0; row < blocks_.size(); ++row) {
    blocks_[row] = added_[order_[row]];
    independent_[row] = blocks_[row].held;
  }
  assemble(0);
  matrix_.factorise(independent_, kLeastPivot);
  has_redundant_rows_ = !std::ranges::equal(independent_, blocks_, {}, {}, &Block::held);
  return true;
}

// Between the ends of a step, the state is a little off the joints, and rows that are redundant do not look it.
void EqualityRows::factorise() {
  assemble(0);
  used_ = independent_;
  matrix_.factorise(used_, 0);
}

KILN_HOT void EqualityRows::assemble(double softness) {
  for (std::size_t row = 0; row < blocks_.size(); ++row) {
    WideMat3 sum = blocks_[row].rows->mobility();
    sum.x += wide(blocks_[row].compliance, 0, 0);
    if (softness > 0) sum = sum + wide(diagonal(diagonal_of(sum) * softness));
    matrix_.diagonal(row) = sum;
  }
  matrix_.clear_below();
  for (const RowCholesky::Coupling& coupling : matrix_.couplings()) {
    WideMat3& entry = matrix_.below(coupling.entry);
    entry = entry + mobility_between(*blocks_[coupling.second].rows, coupling.second_end, *blocks_[coupling.first].rows,
                                     coupling.first_end);
  }
}

KILN_HOT void EqualityRows::respond(const Jacobian& other, std::vector<RowCholesky::Term>& terms) {
  RowEnds starts{kNone, kNone};
  for (int end = 0; end < 2; ++end) {
    if (other.nodes[end] == kNone) continue;
    for (std::uint32_t slot = first_[other.nodes[end]]; slot != kNone; slot = next_[slot]) {
      starts[end] = std::min(starts[end], slot / 2);
      WideMat3& column = matrix_.sparse_side(slot / 2);
      column = column + mobility_between(*blocks_[slot / 2].rows, slot % 2, other, end);
    }
  }
  matrix_.forward_sparse(starts, terms);
}

// Finds the impulses of slightly soft rows that have the same effect, then twice more those for what they leave undone.
void EqualityRows::share(std::span<Wide3> impulses) {
  used_.resize(blocks_.size());
  solution_.resize(blocks_.size());
  response_.assign(first_.size(), {});
  assemble(kSharingSoftness);
  for (std::size_t row = 0; row < blocks_.size(); ++row) {
    // A row that yields has its own share.
    used_[row] = blocks_[row].compliance > 0 ? 0 : blocks_[row].held;
    if (used_[row] != 0) blocks_[row].rows->push(std::exchange(impulses[row], {}), response_);
  }
  matrix_.factorise(used_, 0);
  for (int pass = 0; pass < 3; ++pass) {
    for (std::size_t row = 0; row < blocks_.size(); ++row) solution_[row] = blocks_[row].rows->along(response_);
    matrix_.solve(solution_);
    for (std::size_t row = 0; row < blocks_.size(); ++row) {
      impulses[row] += solution_[row];
      blocks_[row].rows->push(-solution_[row], response_);
    }
  }
}

}  // namespace kiln
