// The contacts that pins rule out.
#include "core/base/disjoint_sets.h"
#include "core/deformable/pins.h"

namespace kiln {
namespace {

bool is_inside(const Obstacle& body, const Vec3& point, double margin) {
  const auto holds = [&, own = to_local(body.from, point)](const Convex& piece) {
    return clearance_of(piece, own).distance < margin;
  };
  return std::ranges::any_of(body.collider->convexes, holds) || std::ranges::any_of(body.collider->planes, holds);
}

}  // namespace

void find_buried_points(Deformable& deformable, std::span<const NearBody> bodies) {
  deformable.state.buried.clear();
  if (deformable.description.pins.empty()) return;
  for (const NearBody& body : bodies) {
    const auto is_tied = [&](std::uint32_t point) {
      if (deformable.pin_of[point] == kNone) return false;
      const Pin& pin = deformable.description.pins[deformable.pin_of[point]];
      return pin.release_time == kInfinity && (body.mass == 0 || pin.is_held_to(body.body));
    };
    std::vector<bool> inside(deformable.points()), rooted(deformable.points());
    for (std::uint32_t point = 0; point < deformable.points(); ++point)
      inside[point] =
          is_inside(body, deformable.state.points[point], is_tied(point) ? deformable.skin : -deformable.skin / 2);
    DisjointSets sets;
    sets.reset(deformable.points());
    const auto join = [&](std::uint32_t a, std::uint32_t b) {
      if (inside[a] && inside[b]) sets.join(a, b);
    };
    for (const SheetEdge& edge : deformable.edges) join(edge.from, edge.to);
    for (const RodSegment& segment : deformable.segments) join(segment.from, segment.from + 1);
    for (std::uint32_t point = 0; point < deformable.points(); ++point) {
      if (inside[point] && is_tied(point)) rooted[sets.root_of(point)] = true;
    }
    for (std::uint32_t point = 0; point < deformable.points(); ++point) {
      if (rooted[sets.root_of(point)]) deformable.state.buried.emplace_back(point, body.body);
    }
    // The next point out may be too near to a deep one to ever get clear of the surface.
    const auto lead_out = [&](std::uint32_t deep, std::uint32_t next) {
      if (rooted[sets.root_of(deep)] && is_inside(body, deformable.state.points[deep], -deformable.skin) &&
          is_inside(body, deformable.state.points[next], deformable.skin))
        deformable.state.buried.emplace_back(next, body.body);
    };
    for (const SheetEdge& edge : deformable.edges) {
      lead_out(edge.from, edge.to);
      lead_out(edge.to, edge.from);
    }
    for (const auto& [from, span, continues] : deformable.segments) {
      lead_out(from, from + 1);
      lead_out(from + 1, from);
    }
  }
  std::vector<std::pair<std::uint32_t, BodyId>>& buried = deformable.state.buried;
  std::ranges::sort(buried);
  buried.erase(std::unique(buried.begin(), buried.end()), buried.end());
}

bool lie_on_a_seam(const IslandLayout& layout, const Tetrahedron& nodes) {
  const auto touches = [&](const Deformable& deformable, const std::vector<std::uint32_t>& seam) {
    return std::ranges::any_of(nodes, [&](std::uint32_t node) {
      return &layout.deformable_at(node) == &deformable &&
             std::ranges::binary_search(seam, deformable.origins[layout.own(node)]);
    });
  };
  const auto is_sewn = [&](const Deformable& own, const Deformable& other) {
    return std::ranges::any_of(own.description.pins, [&](const Pin& pin) {
      const auto* stitches = std::get_if<Stitches>(&pin.goals);
      return stitches != nullptr && stitches->item == other.index && touches(own, stitches->own_seam) &&
             touches(other, stitches->other_seam);
    });
  };
  const Deformable &first = layout.deformable_at(nodes[0]), &second = layout.deformable_at(nodes[3]);
  return is_sewn(first, second) || is_sewn(second, first);
}

}  // namespace kiln
