#pragma once

#include "core/deformable/island_layout.h"

namespace kiln {

// A linearised contact: a weighted sum of nodes must stay on one side of a plane, which a body may carry.
struct PointContact {
  std::array<std::uint32_t, 4> nodes{};  // the least first
  std::array<double, 4> weights{};
  std::uint32_t count = 0;
  BodyId body = kNone;
  std::uint32_t body_node = kNone;  // if the body is dynamic
  Vec3 arm;                         // from its centre
  Vec3 carried;                     // how far its surface moves there, apart from its nodes
  Vec3 normal;

  double unmoved_depth = 0;  // if no node moved
  double start_depth = 0;
  double skin = 0;
  double padding = 0;  // the part of the skin that is a gap, not matter
  double friction = 0, static_friction = 0;

  std::uint64_t key = 0;   // a hash of the features that touch, the same in any island
  Tetrahedron tested{};    // between deformables: the nodes of the larger features that were tested
  std::uint64_t pair = 0;  // a hash of those features
  bool is_solid = false;   // the other side has an inside, so it cannot be passed through by a small overlap
  bool crosses = false;    // as in FeatureProximity

  Vec3 relative_move(std::span<const Vec3> moves) const {
    Vec3 sum;
    for (std::uint32_t i = 0; i < count; ++i) sum += moves[nodes[i]] * weights[i];
    return body_node == kNone ? sum : sum - moves[body_node] - cross(moves[body_node + 1], arm);
  }
  double depth(std::span<const Vec3> moves) const { return unmoved_depth - dot(normal, relative_move(moves)); }

  // Adds a node of a feature, unless it has no weight.
  void add_node(std::uint32_t node, double weight);

  // Once the nodes and the normal are there: turns it to lead with its least node, and gives it its key, its friction
  // and its depth. `other` is a hash of a body's feature.
  void complete(const IslandLayout& layout, std::span<const Vec3> moves, double depth_now, std::uint64_t other);
};

// The contacts of one search, in a list for each of its tasks.
class FoundContacts {
 public:
  void clear() { used_ = 0; }
  std::span<std::vector<PointContact>> add_lists(std::size_t count) {
    lists_.resize(std::max(lists_.size(), used_ + count));
    const auto added = std::span(lists_).subspan(used_, count);
    for (std::vector<PointContact>& list : added) list.clear();
    used_ += count;
    return added;
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const std::vector<PointContact>& list : std::span(lists_).first(used_)) {
      for (const PointContact& contact : list) visit(contact);
    }
  }

 private:
  std::vector<std::vector<PointContact>> lists_;
  std::size_t used_ = 0;
};

}  // namespace kiln
