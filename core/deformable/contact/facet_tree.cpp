#include "core/deformable/contact/facet_tree.h"

#include "core/deformable/contact/proximity.h"
#include "core/geometry/bvh.h"

namespace kiln {

FacetTree::FacetTree(const IslandLayout& layout)
    : layout_(layout),
      point_boxes_(layout.nodes()),
      left_margin_(layout.nodes()),
      origin_(layout.deformables[0]->bounds.centre()) {
  for (std::uint32_t slot = 0; slot < layout.deformables.size(); ++slot) {
    const Deformable& deformable = *layout.deformables[slot];
    const std::uint32_t first = layout.firsts[slot], first_facet = facets_.size();
    for (const auto& [a, b, c] : deformable.triangles) facets_.push_back({{first + a, first + b, first + c}});
    for (const SheetEdge& edge : deformable.edges) facets_[first_facet + edge.triangles[0]].own_edges |= 1 << edge.side;
    for (const RodSegment& segment : deformable.segments) {
      const std::uint32_t from = first + segment.from;
      facets_.push_back({{from, from + 1, from + 1}, false, 0, 1});
    }
  }
  std::vector<bool> owned(layout.nodes());
  for (Facet& facet : facets_) {
    for (int corner = 0; corner < 3; ++corner) {
      if (owned[facet.nodes[corner]]) continue;
      owned[facet.nodes[corner]] = true;
      facet.own_points |= 1 << corner;
      points_.push_back(facet.nodes[corner]);
    }
  }
  kept_.from.assign(layout.nodes(), splat(kInfinity));
  kept_.to = kept_.from;
}

PathBox FacetTree::box_of(const Aabb& from, const Aabb& to) const {
  PathBox box;
  for (const int end : {0, 1}) {
    const Vec3 low = (end == 0 ? from : to).low - origin_, high = (end == 0 ? from : to).high - origin_;
    constexpr double kRounding = 2e-7;  // of a float
    box.low[end] = to_float4(low - abs(low) * kRounding);
    box.high[end] = to_float4(high + abs(high) * kRounding);
  }
  return box;
}

void FacetTree::build() {
  std::vector<Aabb> boxes(facets_.size());
  for (std::size_t f = 0; f < facets_.size(); ++f) {
    for (const std::uint32_t node : facets_[f].nodes) boxes[f] = merged(boxes[f], kept_.to[node]);
  }
  Bvh tree;
  tree.build(boxes);
  nodes_.clear();
  for (const Bvh::Node& node : tree.nodes()) nodes_.push_back({{}, node.second_child, node.item});
  built_area_ = refit();
}

double FacetTree::refit() {
  double area = 0;
  for (std::size_t at = nodes_.size(); at-- > 0;) {
    Node& node = nodes_[at];
    if (node.facet != kNone) {
      const Facet& facet = facets_[node.facet];
      node.box = box_of(facet);
      node.slot = layout_.slots[facet.nodes[0]];
      node.left_margin = left_margin(facet.nodes[0]) || left_margin(facet.nodes[1]) || left_margin(facet.nodes[2]);
    } else {
      const Node &first = nodes_[at + 1], &second = nodes_[node.second_child];
      node.box = merged(first.box, second.box);
      node.left_margin = first.left_margin || second.left_margin;
      node.slot = first.slot == second.slot ? first.slot : kNone;
      area += half_area({to_vec3(node.box.low[1]), to_vec3(node.box.high[1])});
    }
  }
  return area;
}

bool FacetTree::follow(const Paths& paths) {
  bool any = false;
  for (const std::uint32_t node : points_) {
    const Deformable& deformable = layout_.deformable_at(node);
    const Vec3 &from = paths.from[node], &to = paths.to[node];
    const double margin = margin_of(deformable);
    left_margin_[node] =
        std::max(length_squared(from - kept_.from[node]), length_squared(to - kept_.to[node])) > square(margin);
    if (!left_margin(node)) continue;
    any = true;
    kept_.from[node] = from;
    kept_.to[node] = to;
    const double reach = 1.01 * ((1 + kSkinMargin) * deformable.skin + margin);
    point_boxes_[node] = box_of(grown({from, from}, reach), grown({to, to}, reach));
  }
  if (any && (nodes_.empty() || refit() > 1.5 * built_area_)) build();
  return any;
}

}  // namespace kiln
