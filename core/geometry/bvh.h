#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/ids.h"
#include "core/base/inline_vector.h"
#include "core/math/aabb.h"

namespace kiln {

// A bounding volume hierarchy of axis-aligned boxes, split at the median, with one item in each leaf.
class Bvh {
 public:
  // A node's first child follows it.
  struct Node {
    Aabb box;
    std::uint32_t second_child = kNone;
    std::uint32_t item = kNone;

    bool is_leaf() const { return item != kNone; }
  };

  // Item i has boxes[i], which must be finite.
  void build(std::span<const Aabb> boxes);

  struct Move {
    std::uint32_t item = kNone;
    Aabb box;
  };

  // Both keep the tree's structure, which slowly makes queries slower as items travel.
  void move(std::span<const Move> moves);
  void refit(std::span<const Aabb> boxes);

  const std::vector<Node>& nodes() const { return nodes_; }
  std::uint32_t leaf_of(std::uint32_t item) const { return leaves_[item]; }

  // Calls visit(item) for each item whose box, and all boxes around it, pass accepts(box).
  template <class Accepts, class Visit>
  void query(const Accepts& accepts, const Visit& visit) const {
    InlineVector<std::uint32_t, 64> stack;
    if (!nodes_.empty()) stack.push_back(0);
    while (!stack.empty()) {
      const std::uint32_t index = stack.pop_back();
      const Node& node = nodes_[index];
      if (!accepts(node.box)) continue;
      if (node.is_leaf()) {
        visit(node.item);
      } else {
        stack.push_back(node.second_child);
        stack.push_back(index + 1);
      }
    }
  }

 private:
  friend struct SavedFields;

  struct Centre {
    Vec3 point;
    std::uint32_t item = 0;
  };

  void split(std::span<Centre> centres, std::uint32_t index);

  std::vector<Node> nodes_;
  std::vector<std::uint32_t> leaves_;  // by item
};

}  // namespace kiln
