#include "core/collision/separating_axes.h"

namespace kiln {
namespace {

// Bounds the gap along the normal of a hull's face from above, for much less than gap_along costs.
class FaceGaps {
 public:
  FaceGaps(const Convex& piece, const Convex& other) : hull_(*piece.hull), other_(other) {
    other_.origin = transposed_times(piece.axes, other.origin - piece.origin);
    other_.axes = transposed(piece.axes) * other.axes;
  }

  double at_most(std::size_t face) const {
    constexpr double kUnevenness = 1e-6;  // of a hull, which is only as exact as a float
    const Vec3& normal = hull_.face_normals[face];
    const double height = dot(hull_.vertices[hull_.face_vertices[face][0]], normal);
    const double lowest = other_.kind == ConvexKind::kTriangle
                              ? dot(other_.origin, normal) + min_component(transposed_times(other_.axes, normal))
                              : dot(core_support(other_, -normal), normal);
    return lowest - height - other_.rounding + kUnevenness * (std::abs(lowest) + std::abs(height));
  }

 private:
  const ConvexHull& hull_;
  Convex other_;  // in the hull's frame
};

// Calls visit(normal) with the directions from a to b that a flat side of either piece faces, or an even sample. It may
// pass over those whose gap is under `least_gap`, which the visitor may raise.
template <class Visit>
void for_flat_sides(const Convex& a, const Convex& b, const double& least_gap, const Visit& visit) {
  const auto visit_both = [&](const Vec3& direction) {
    visit(direction);
    visit(-direction);
  };
  for (const Convex* piece : {&a, &b}) {
    if (piece->kind == ConvexKind::kTriangle) {
      visit_both(triangle_normal(*piece));
    } else if (piece->kind == ConvexKind::kCylinder) {
      visit_both(piece->axes.y);
    } else if (piece->kind == ConvexKind::kBox) {
      for (int k = 0; k < 3; ++k) visit_both(piece->axes.column(k));
    } else if (piece->kind == ConvexKind::kHull) {
      const std::vector<Vec3>& normals = piece->hull->face_normals;
      const FaceGaps gaps(*piece, piece == &a ? b : a);
      for (std::size_t f = 0; f < normals.size(); f += 1 + normals.size() / 64) {
        if (gaps.at_most(f) >= least_gap) visit(piece->axes * (piece == &a ? normals[f] : -normals[f]));
      }
    }
  }
}

InlineVector<Vec3, 3> edge_directions(const Convex& piece) {
  const auto& [x, y, z] = piece.axes;
  InlineVector<Vec3, 3> edges;
  if (piece.kind == ConvexKind::kCapsule || piece.kind == ConvexKind::kCylinder) edges.push_back(y);
  if (piece.kind == ConvexKind::kBox) {
    edges.push_back(x);
    edges.push_back(y);
    edges.push_back(z);
  }
  if (piece.kind == ConvexKind::kTriangle) {
    edges.push_back(y - x);
    edges.push_back(z - y);
    edges.push_back(x - z);
  }
  return edges;
}

}  // namespace

Separation best_separating_axis(const Convex& a, const Convex& b, double least_gap) {
  BestAxis best(a, b);
  for_flat_sides(a, b, least_gap, [&](const Vec3& normal) {
    best.offer(normal);
    least_gap = std::max(least_gap, best.result().gap);
  });
  for (const Convex* piece : {&a, &b}) {
    if (!piece->is_curved()) continue;
    best.offer(piece->axes.x);
    best.offer(reject(b.origin - a.origin, piece->axes.y));
  }
  for (const Vec3& edge_a : edge_directions(a)) {
    for (const Vec3& edge_b : edge_directions(b)) {
      best.offer(cross(edge_a, edge_b));
      best.offer(cross(edge_b, edge_a));
    }
  }
  best.offer(b.origin - a.origin);
  return best.result();
}

Separation least_penetration(const Convex& a, const Convex& b, const Separation& found, double size) {
  if (!found.on_a || found.gap >= 0) return found;  // the quick test for boxes has tried every way
  const double to_beat = found.gap * 0.99;
  const Separation other = best_separating_axis(a, b, to_beat);
  return other.gap > to_beat ? exact_separation(a, b, other.normal, size) : found;
}

bool are_flush(const Convex& a, const Convex& b, const Vec3& normal, double tolerance) {
  const Vec3 between = core_support(b, -normal) - core_support(a, normal);
  bool flush = false;
  for_flat_sides(a, b, -tolerance, [&](const Vec3& side) {
    if (flush || std::abs(dot(side, normal)) > 0.9 || dot(between, side) < -tolerance) return;
    flush = std::abs(gap_along(a, b, side)) <= tolerance;
  });
  return flush;
}

InlineVector<Vec3, 24> flush_sides(const Convex& a, const Convex& b, const Vec3& normal, const Vec3& move,
                                   double tolerance) {
  InlineVector<Vec3, 24> sides;
  const auto offer = [&](const Vec3& side) {
    if (sides.full() || std::abs(dot(side, normal)) >= 0.9 || dot(move, side) <= -tolerance) return;
    if (gap_along(a, b, side) >= -tolerance) sides.push_back(side);
  };
  for_flat_sides(a, b, -tolerance, offer);
  for (const Convex* triangle : {&a, &b}) {
    if (triangle->kind != ConvexKind::kTriangle) continue;
    for (const Vec3& within : {triangle_normal(*triangle), move}) {
      for (const Vec3& edge : edge_directions(*triangle)) {
        const Vec3 side = normalized_or(cross(edge, within), normal);
        offer(side);
        offer(-side);
      }
    }
  }
  return sides;
}

}  // namespace kiln
