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

void Bvh::move(std::uint32_t item, const Aabb& box) {
  const std::uint32_t leaf = leaves_[item];
  InlineVector<std::uint32_t, 64> path;
  for (std::uint32_t at = 0; at != leaf; at = leaf < nodes_[at].second_child ? at + 1 : nodes_[at].second_child) {
    path.push_back(at);
  }
  nodes_[leaf].box = box;
  while (!path.empty()) {
    const std::uint32_t at = path.pop_back();
    const Aabb around = merged(nodes_[at + 1].box, nodes_[nodes_[at].second_child].box);
    if (around == nodes_[at].box) return;
    nodes_[at].box = around;
  }
}

void Bvh::refit(std::span<const Aabb> boxes) {
  for (std::size_t at = nodes_.size(); at-- > 0;) {
    Node& node = nodes_[at];
    node.box = node.is_leaf() ? boxes[node.item] : merged(nodes_[at + 1].box, nodes_[node.second_child].box);
  }
}

}  // namespace kiln
