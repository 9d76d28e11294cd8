// The symbolic half of BlockCholesky: which blocks the factor has.
#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>
#include <algorithm>
#include <numeric>

#include "core/base/ids.h"
#include "core/math/panel_product.h"

namespace kiln {
namespace {

// Up to here, even a full factor costs less than the search for a good order.
constexpr std::size_t kMostUnorderedNodes = 5;

}  // namespace

void BlockCholesky::analyse(std::size_t nodes, std::span<const NodePair> pairs) {
  if (nodes == node_at_.size() && std::ranges::equal(pairs, pairs_)) return;
  pairs_.assign(pairs.begin(), pairs.end());
  node_at_.resize(nodes);
  choose_order();
  find_fill();
  find_panels();
  list_updates();

  block_of_pair_.clear();
  for (const NodePair& pair : pairs_) {
    const auto [column, row] = std::minmax(place_of_[pair.a], place_of_[pair.b]);
    const auto first = rows_.begin() + column_starts_[column], last = rows_.begin() + column_starts_[column + 1];
    block_of_pair_.push_back(std::lower_bound(first, last, row) - rows_.begin());
  }

  flops_ = 0;
  for (std::size_t column = 0; column < nodes; ++column) {
    const double blocks = column_starts_[column + 1] - column_starts_[column];
    flops_ += 91 + 216 * blocks + 432 * blocks * (blocks + 1) / 2;  // the pivot, the divisions and the products
  }
}

// Eigen's AMD (Amestoy, Davis and Duff 1996, "An Approximate Minimum Degree Ordering Algorithm").
void BlockCholesky::choose_order() {
  const int nodes = static_cast<int>(node_at_.size());
  std::iota(node_at_.begin(), node_at_.end(), 0);
  if (node_at_.size() > kMostUnorderedNodes) {
    std::vector<Eigen::Triplet<float>> entries;
    entries.reserve(nodes + pairs_.size());
    for (int node = 0; node < nodes; ++node) entries.emplace_back(node, node, 1);
    for (const NodePair& pair : pairs_) entries.emplace_back(pair.a, pair.b, 1);
    Eigen::SparseMatrix<float> pattern(nodes, nodes);
    pattern.setFromTriplets(entries.begin(), entries.end());
    Eigen::AMDOrdering<int>::PermutationType order;
    Eigen::AMDOrdering<int>()(pattern, order);
    std::copy_n(order.indices().data(), nodes, node_at_.begin());
  }
  place_of_.resize(nodes);
  for (int place = 0; place < nodes; ++place) place_of_[node_at_[place]] = place;
}

// A column has the rows of the matrix and those of its children, where a column's parent is its first row.
void BlockCholesky::find_fill() {
  const std::size_t nodes = node_at_.size();
  sorted_pairs_.clear();
  for (const NodePair& pair : pairs_) {
    const auto [column, row] = std::minmax(place_of_[pair.a], place_of_[pair.b]);
    sorted_pairs_.push_back({column, row});
  }
  std::ranges::sort(sorted_pairs_, {}, &NodePair::a);

  std::vector<std::uint32_t>& last_seen_in = scratch_;
  last_seen_in.assign(nodes, kNone);
  first_child_.assign(nodes, kNone);
  next_.resize(nodes);
  column_starts_.assign(1, 0);
  rows_.clear();
  auto pair = sorted_pairs_.begin();
  for (std::uint32_t column = 0; column < nodes; ++column) {
    const auto add = [&](std::uint32_t row) {
      if (last_seen_in[row] != column) rows_.push_back(row);
      last_seen_in[row] = column;
    };
    for (; pair != sorted_pairs_.end() && pair->a == column; ++pair) add(pair->b);
    for (std::uint32_t child = first_child_[column]; child != kNone; child = next_[child]) {
      for (std::uint32_t block = column_starts_[child] + 1; block < column_starts_[child + 1]; ++block) {
        add(rows_[block]);
      }
    }
    const std::uint32_t start = column_starts_.back();
    std::sort(rows_.begin() + start, rows_.end());
    column_starts_.push_back(rows_.size());
    if (start == rows_.size()) continue;
    next_[column] = first_child_[rows_[start]];
    first_child_[rows_[start]] = column;
  }
}

void BlockCholesky::find_panels() {
  const auto count = [&](std::uint32_t column) { return column_starts_[column + 1] - column_starts_[column]; };
  std::vector<std::uint32_t>& panel_of = scratch_;
  panel_starts_.clear();
  for (std::uint32_t column = 0; column < node_at_.size(); ++column) {
    const bool goes_on = column > 0 && column - panel_starts_.back() < kWidestPanel &&
                         count(column - 1) == count(column) + 1 && rows_[column_starts_[column - 1]] == column;
    if (!goes_on) panel_starts_.push_back(column);
    panel_of[column] = panel_starts_.size() - 1;
  }
  panel_starts_.push_back(node_at_.size());
}

void BlockCholesky::list_updates() {
  const std::vector<std::uint32_t>& panel_of = scratch_;
  const auto for_updates = [&](const auto& visit) {
    for (std::size_t panel = 0; panel + 1 < panel_starts_.size(); ++panel) {
      const std::uint32_t last = panel_starts_[panel + 1] - 1, end = column_starts_[last + 1];
      for (std::uint32_t block = column_starts_[last]; block < end;) {
        const std::uint32_t first = block, later = panel_of[rows_[block]];
        while (block < end && panel_of[rows_[block]] == later) ++block;
        visit(later, Update{panel_starts_[panel], last, first, block - first});
      }
    }
  };
  update_starts_.assign(panel_starts_.size() + 1, 0);
  for_updates([&](std::uint32_t later, const Update& /*update*/) { ++update_starts_[later + 2]; });
  std::partial_sum(update_starts_.begin(), update_starts_.end(), update_starts_.begin());
  updates_.resize(update_starts_.back());
  for_updates([&](std::uint32_t later, const Update& update) { updates_[update_starts_[later + 1]++] = update; });
}

}  // namespace kiln
