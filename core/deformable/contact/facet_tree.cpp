#include "core/deformable/contact/facet_tree.h"

#include <numeric>

#include "core/base/parallel.h"
#include "core/deformable/contact/proximity.h"
#include "core/deformable/linear/node_system.h"
#include "core/geometry/bvh.h"

namespace kiln {

namespace {

// Chosen as a trade between overhead and balance.
constexpr std::uint32_t kNodesInAPart = 6000;

}  // namespace

FacetTree::FacetTree(const IslandLayout& layout)
    : layout_(layout),
      point_boxes_(layout.nodes()),
      left_margin_(layout.nodes()),
      origin_(layout.deformables[0]->bounds.centre()) {
  for (std::uint32_t slot = 0; slot < layout.deformables.size(); ++slot) {
    const Deformable& deformable = *layout.deformables[slot];
    // In this time a point that falls strays from its line by half the margin.
    span_ = std::min(span_, std::sqrt(margin_of(deformable) / deformable.gravity));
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
    constexpr double kRounding = 6e-7;  // of a float, through in_step
    box.low[end] = to_float4(low - abs(low) * kRounding);
    box.high[end] = to_float4(high + abs(high) * kRounding);
  }
  return box;
}

void FacetTree::build() {
  std::vector<Aabb> boxes(facets_.size());
  for (std::size_t f = 0; f < facets_.size(); ++f) {
    for (const std::uint32_t node : facets_[f].nodes) boxes[f] = merged(boxes[f], kept_start(node));
  }
  Bvh tree;
  tree.build(boxes);
  nodes_.clear();
  for (const Bvh::Node& node : tree.nodes()) nodes_.push_back({{}, node.second_child, node.item});
  parts_.clear();
  crown_.clear();
  for (std::vector<Part> open{{0, static_cast<std::uint32_t>(nodes_.size())}}; !open.empty();) {
    Part part = std::move(open.back());
    open.pop_back();
    if (part.end - part.top > kNodesInAPart) {
      crown_.insert(crown_.begin(), part.top);
      open.push_back({nodes_[part.top].second_child, part.end});
      open.push_back({part.top + 1, nodes_[part.top].second_child});
      continue;
    }
    for (const Node& node : std::span(nodes_).subspan(part.top, part.end - part.top)) {
      for (int corner = 0; corner < 3 && node.facet != kNone; ++corner) {
        if ((facets_[node.facet].own_points >> corner & 1) != 0)
          part.points.push_back(facets_[node.facet].nodes[corner]);
      }
    }
    parts_.push_back(std::move(part));
  }
  built_area_ = refit();
}

// Returns the area of its box in the present step, unless it is a leaf.
inline double FacetTree::refit_node(std::uint32_t at) {
  Node& node = nodes_[at];
  if (node.facet != kNone) {
    const Facet& facet = facets_[node.facet];
    node.box = box_of(facet);
    node.slot = layout_.slots[facet.nodes[0]];
    node.left_margin = left_margin(facet.nodes[0]) || left_margin(facet.nodes[1]) || left_margin(facet.nodes[2]);
    return 0;
  }
  const Node &first = nodes_[at + 1], &second = nodes_[node.second_child];
  node.box = merged(first.box, second.box);
  node.left_margin = first.left_margin || second.left_margin;
  node.slot = first.slot == second.slot ? first.slot : kNone;
  const PathBox now = in_step(node.box);
  return half_area({to_vec3(now.low[0]), to_vec3(now.high[0])});
}

double FacetTree::refit() {
  std::vector<double> areas(parts_.size());
  parallel_tasks(parts_.size(), [&](std::size_t p) {
    double area = 0;
    for (std::uint32_t at = parts_[p].end; at-- > parts_[p].top;) area += refit_node(at);
    areas[p] = area;
  });
  double area = std::accumulate(areas.begin(), areas.end(), 0.0);
  for (const std::uint32_t at : crown_) area += refit_node(at);
  return area;
}

// A slow point keeps still, and so its path outlasts the span.
inline bool FacetTree::follow_point(std::uint32_t node, const Paths& paths, bool is_new_span) {
  const Deformable& deformable = layout_.deformable_at(node);
  const Vec3 &from = paths.from[node], &to = paths.to[node];
  Vec3 &kept_from = kept_.from[node], &kept_to = kept_.to[node];
  const double margin = margin_of(deformable), share = paths.dt / kept_.dt;
  const Vec3 start = kept_start(node), end = start + (kept_to - kept_from) * share;
  if (length_squared(from - start) <= square(margin) && length_squared(to - end) <= square(margin) &&
      (!is_new_span || kept_from == kept_to))
    return false;
  const Vec3 move = (to - from) * (1 / share);
  const bool is_slow = length_squared(move) < square(margin / 2);
  kept_from = is_slow ? to : from - move * elapsed_;
  kept_to = is_slow ? to : kept_from + move;
  const double reach = 1.01 * ((1 + kSkinMargin) * deformable.skin + margin);
  point_boxes_[node] = box_of(grown({kept_from, kept_from}, reach), grown({kept_to, kept_to}, reach));
  return true;
}

bool FacetTree::follow(const Paths& paths) {
  const bool is_new_span = paths.start < last_start_ || paths.start + paths.dt > kept_.start + kept_.dt;
  if (is_new_span) {
    kept_.start = paths.start;
    kept_.dt = paths.dt * (std::max(std::round(span_ / paths.dt), 1.0) + 1e-3);
  }
  last_start_ = paths.start;
  elapsed_ = (paths.start - kept_.start) / kept_.dt;
  shares_ = {static_cast<float>(elapsed_), static_cast<float>(elapsed_ + paths.dt / kept_.dt)};
  parallel_for(points_.size(), kNodesInATask,
               [&](std::size_t i) { left_margin_[points_[i]] = follow_point(points_[i], paths, is_new_span) ? 1 : 0; });
  const bool any = std::ranges::find(left_margin_, 1) != left_margin_.end();
  if (any && (nodes_.empty() || refit() > 1.5 * built_area_)) build();
  return any;
}

}  // namespace kiln
