#include "core/geometry/bvh.h"

#include <algorithm>

#include "core/base/parallel.h"

namespace kiln {
namespace {

// The shape of the tree depends only on the number of its items.
void link_nodes(std::span<Bvh::Node> nodes, std::uint32_t index, std::size_t items) {
  for (; items > 1; items -= items / 2) {
    link_nodes(nodes, index + 1, items / 2);
    nodes[index].second_child = index + 2 * (items / 2);
    index = nodes[index].second_child;
  }
}

// The nodes below `first` follow it, up to `end`.
void refit_nodes(std::span<Bvh::Node> nodes, std::size_t first, std::size_t end, std::span<const Aabb> boxes) {
  constexpr std::size_t kNodesForATask = 4096;
  if (end - first > kNodesForATask) {
    const std::size_t cuts[] = {first + 1, nodes[first].second_child, end};
    parallel_tasks(2, [&](std::size_t side) { refit_nodes(nodes, cuts[side], cuts[side + 1], boxes); });
    end = first + 1;
  }
  for (std::size_t at = end; at-- > first;) {
    Bvh::Node& node = nodes[at];
    node.box = node.is_leaf() ? boxes[node.item] : merged(nodes[at + 1].box, nodes[node.second_child].box);
  }
}

constexpr std::size_t kLeavesForATask = 128;

// The nodes from `at` down to the leaves, which lie below it.
void refit_above(std::span<Bvh::Node> nodes, std::uint32_t at, std::span<std::uint32_t> leaves) {
  if (leaves.empty() || nodes[at].is_leaf()) return;
  const std::uint32_t second = nodes[at].second_child;
  std::size_t firsts = 0;
  for (std::uint32_t& leaf : leaves) {  // a partition with no branch
    const bool is_first = leaf < second;
    std::swap(leaf, leaves[firsts]);
    firsts += is_first ? 1 : 0;
  }
  parallel_for(2, leaves.size() > kLeavesForATask ? 1 : 2, [&](std::size_t side) {
    side == 0 ? refit_above(nodes, at + 1, leaves.first(firsts)) : refit_above(nodes, second, leaves.subspan(firsts));
  });
  nodes[at].box = merged(nodes[at + 1].box, nodes[second].box);
}

}  // namespace

void Bvh::build(std::span<const Aabb> boxes) {
  leaves_.resize(boxes.size());
  if (!boxes.empty()) {  // the centres are freed before the nodes are made, which lowers the peak of memory
    std::vector<Centre> centres(boxes.size());
    for (std::uint32_t i = 0; i < boxes.size(); ++i) centres[i] = {boxes[i].centre(), i};
    split(centres, 0);
  }
  nodes_.assign(boxes.empty() ? 0 : 2 * boxes.size() - 1, Node{});
  link_nodes(nodes_, 0, boxes.size());
  for (std::uint32_t item = 0; item < leaves_.size(); ++item) nodes_[leaves_[item]].item = item;
  refit(boxes);
}

void Bvh::split(std::span<Centre> centres, std::uint32_t index) {
  if (centres.size() == 1) {
    leaves_[centres[0].item] = index;
    return;
  }
  Aabb spread;
  for (const Centre& centre : centres) spread = merged(spread, centre.point);
  const std::size_t half = centres.size() / 2;
  // Ties go by item, so that the halves are the same with any standard library.
  std::nth_element(centres.begin(), centres.begin() + half, centres.end(),
                   [axis = largest_axis(spread.size())](const Centre& a, const Centre& b) {
                     return a.point[axis] != b.point[axis] ? a.point[axis] < b.point[axis] : a.item < b.item;
                   });
  const std::uint32_t second = index + 2 * half;
  parallel_for(2, centres.size() > 4096 ? 1 : 2, [&](std::size_t side) {
    side == 0 ? split(centres.first(half), index + 1) : split(centres.subspan(half), second);
  });
}

void Bvh::move(std::span<const Move> moves) {
  std::vector<std::uint32_t> leaves(moves.size());
  parallel_for(moves.size(), kLeavesForATask, [&](std::size_t i) {
    leaves[i] = leaves_[moves[i].item];
    nodes_[leaves[i]].box = moves[i].box;
  });
  refit_above(nodes_, 0, leaves);
}

void Bvh::refit(std::span<const Aabb> boxes) { refit_nodes(nodes_, 0, nodes_.size(), boxes); }

}  // namespace kiln
