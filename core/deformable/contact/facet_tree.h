// A bounding volume hierarchy over the triangles and rope segments of an island. Its boxes move with them in straight
// lines, so things that travel together are no nearer for being fast. Those lines run on to a horizon several steps
// ahead, so that smooth motion needs no new search at each step.
#pragma once

#include "core/base/inline_vector.h"
#include "core/deformable/island_layout.h"
#include "core/math/float4.h"

namespace kiln {

// At the start of a span of time and at its end.
struct PathBox {
  std::array<Float4, 2> low, high;
};

inline PathBox merged(const PathBox& a, const PathBox& b) {
  const auto least = [](Float4 x, Float4 y) { return x < y ? x : y; };
  const auto most = [](Float4 x, Float4 y) { return x > y ? x : y; };
  return {{least(a.low[0], b.low[0]), least(a.low[1], b.low[1])},
          {most(a.high[0], b.high[0]), most(a.high[1], b.high[1])}};
}

// False if one stays to the same side of the other throughout.
inline bool may_meet(const PathBox& a, const PathBox& b) {
  return !any_lane(((a.low[0] > b.high[0]) & (a.low[1] > b.high[1])) |
                   ((b.low[0] > a.high[0]) & (b.low[1] > a.high[1])));
}

// Each point and each edge belongs to one facet, so that a pair of them is met once.
struct Facet {
  Triangle nodes{};  // a segment has its second twice
  bool is_triangle = true;
  std::uint8_t own_points = 0, own_edges = 0;  // a bit for each corner, and for the edge from it to the next

  bool has(std::uint32_t node) const { return nodes[0] == node || nodes[1] == node || nodes[2] == node; }
};

class FacetTree {
 public:
  // A node's first child follows it.
  struct Node {
    PathBox box;
    std::uint32_t second_child = kNone, facet = kNone;
    bool left_margin = false;    // a point under it has left its margin, and has a new path
    std::uint32_t slot = kNone;  // of the one deformable that all its facets are of
  };

  explicit FacetTree(const IslandLayout& layout);

  // The tree keeps a path for each point, until the true one leaves the speculative margin around it. Returns whether
  // any did.
  bool follow(const Paths& paths);

  // Over the span up to the horizon.
  PathBox box_of(const Facet& facet) const {
    return merged(merged(point_boxes_[facet.nodes[0]], point_boxes_[facet.nodes[1]]), point_boxes_[facet.nodes[2]]);
  }
  const PathBox& box_of(std::uint32_t node) const { return point_boxes_[node]; }

  // Over the present step.
  PathBox box_of(const Aabb& from, const Aabb& to) const;
  PathBox in_step(const PathBox& box) const {
    const Float4 low = box.low[1] - box.low[0], high = box.high[1] - box.high[0];
    return {{box.low[0] + low * shares_[0], box.low[0] + low * shares_[1]},
            {box.high[0] + high * shares_[0], box.high[0] + high * shares_[1]}};
  }

  // A subtree: its nodes are consecutive. Together these have all the facets, in pieces that are worth a thread each.
  struct Part {
    std::uint32_t top = 0, end = 0;
    std::vector<std::uint32_t> points;  // that its facets own
  };
  const std::vector<Part>& parts() const { return parts_; }

  // Calls visit(facet) for those of a part that may meet the box in the present step, until it returns false. Returns
  // whether it never did.
  template <class Visit>
  bool query(const Part& part, const PathBox& box, const Visit& visit) const {
    InlineVector<std::uint32_t, 64> stack;
    for (stack.push_back(part.top); !stack.empty();) {
      const std::uint32_t at = stack.pop_back();
      const Node& node = nodes_[at];
      if (!may_meet(in_step(node.box), box)) continue;
      if (node.facet == kNone) {
        stack.push_back(node.second_child);
        stack.push_back(at + 1);
      } else if (!visit(facets_[node.facet])) {
        return false;
      }
    }
    return true;
  }

  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<Facet>& facets() const { return facets_; }
  // Its kept path, from the start of the present step to the horizon.
  Vec3 kept_start(std::uint32_t node) const {
    return kept_.from[node] + (kept_.to[node] - kept_.from[node]) * elapsed_;
  }
  const Vec3& kept_end(std::uint32_t node) const { return kept_.to[node]; }
  bool left_margin(std::uint32_t node) const { return left_margin_[node] != 0; }
  // The speculative margin. Chosen as a trade between the number of pairs and how often they are searched for.
  static double margin_of(const Deformable& deformable) {
    return std::min(0.12 * deformable.mean_edge, 4 * deformable.skin);
  }

 private:
  void build();
  double refit();
  double refit_node(std::uint32_t at);
  bool follow_point(std::uint32_t node, const Paths& paths, bool is_new_span);

  const IslandLayout& layout_;
  std::vector<Facet> facets_;
  std::vector<std::uint32_t> points_;
  std::vector<Node> nodes_;
  std::vector<Part> parts_;
  std::vector<std::uint32_t> crown_;     // the nodes above the parts, children first
  Paths kept_;                           // over the span
  double span_ = kInfinity;              // s: about how long one should be
  double last_start_ = 0, elapsed_ = 0;  // of the present step: in s, and as a fraction of the span
  std::array<float, 2> shares_{};        // that fraction, and the one at its end
  std::vector<PathBox> point_boxes_;     // by node, with its skin and its margin
  std::vector<std::uint8_t> left_margin_;
  Vec3 origin_;            // of the boxes
  double built_area_ = 0;  // of all the boxes, when the tree was built
};

}  // namespace kiln
