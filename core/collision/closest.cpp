#include "core/collision/closest.h"

#include <array>

namespace kiln {
namespace {

double fraction_along(const Vec3& edge, const Vec3& offset) {
  const double along = dot(offset, edge), whole = length_squared(edge);
  return along <= 0 ? 0 : along >= whole ? 1 : along / whole;
}

// The point of a simplex that is nearest to the origin, as weights of its corners.
struct Nearest {
  Vec3 point = splat(kInfinity);
  std::array<double, 4> weights{};
};

using Corners = std::array<Vec3, 4>;

const Nearest& nearer(const Nearest& a, const Nearest& b) {
  return length_squared(b.point) < length_squared(a.point) ? b : a;
}

Nearest nearest_on_edge(const Corners& w, int i, int j) {
  const double t = fraction_along(w[j] - w[i], -w[i]);
  Nearest nearest{t == 1 ? w[j] : w[i] + (w[j] - w[i]) * t};
  nearest.weights[i] = 1 - t;
  nearest.weights[j] = t;
  return nearest;
}

Nearest nearest_on_triangle(const Corners& w, int i, int j, int k) {
  const Vec3 n = cross(w[j] - w[i], w[k] - w[i]);
  const double area_i = dot(cross(w[j], w[k] - w[j]), n), area_j = dot(cross(w[k], w[i] - w[k]), n),
               area_k = dot(cross(w[i], w[j] - w[i]), n);
  Nearest nearest;
  if (area_i > 0 && area_j > 0 && area_k > 0) {
    // Along the normal, which stays exact however near the origin is.
    nearest.point = n * (dot(n, w[i]) / length_squared(n));
    const double whole = area_i + area_j + area_k;
    nearest.weights[i] = area_i / whole;
    nearest.weights[j] = area_j / whole;
    nearest.weights[k] = area_k / whole;
    return nearest;
  }
  if (!(area_i > 0)) nearest = nearest_on_edge(w, j, k);
  if (!(area_j > 0)) nearest = nearer(nearest, nearest_on_edge(w, k, i));
  if (!(area_k > 0)) nearest = nearer(nearest, nearest_on_edge(w, i, j));
  return nearest;
}

// Corner 3 is the newest, so the answer lies on one of its faces, or inside.
Nearest nearest_on_tetrahedron(const Corners& w) {
  Nearest nearest;
  bool inside = true;
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3, opposite = (i + 2) % 3;
    const Vec3 n = cross(w[i] - w[3], w[j] - w[3]);
    if (dot(n, w[opposite] - w[3]) * dot(n, w[3]) < 0) continue;
    inside = false;
    nearest = nearer(nearest, nearest_on_triangle(w, 3, i, j));
  }
  return inside ? Nearest{Vec3{}} : nearest;
}

}  // namespace

Vec3 closest_on_segment(const Segment& segment, const Vec3& point) {
  const Vec3 edge = segment.to - segment.from;
  return segment.from + edge * fraction_along(edge, point - segment.from);
}

Segment closest_between(const Segment& a, const Segment& b) {
  const Vec3 u = a.to - a.from, v = b.to - b.from, n = cross(u, v);
  const bool parallel = length_squared(n) <= 1e-24 * length_squared(u) * length_squared(v);
  const double t = parallel ? 0.5 : std::clamp(dot(cross(b.from - a.from, v), n) / length_squared(n), 0.0, 1.0);
  const Vec3 on_b = closest_on_segment(b, a.from + u * t);
  return {closest_on_segment(a, on_b), on_b};
}

Vec3 closest_on_core(const Convex& piece, const Vec3& point) {
  if (piece.kind == ConvexKind::kTriangle) {
    const Vec3 offset = piece.origin - point;
    return point +
           nearest_on_triangle({offset + piece.axes.x, offset + piece.axes.y, offset + piece.axes.z}, 0, 1, 2).point;
  }
  const Vec3 local = transposed_times(piece.axes, point - piece.origin);
  Vec3 inside = max(-piece.half, min(piece.half, local));
  if (piece.kind == ConvexKind::kCylinder) {
    const double across = std::sqrt(local.x * local.x + local.z * local.z);
    const double shrink = across > piece.half.x ? piece.half.x / across : 1;
    inside = {local.x * shrink, inside.y, local.z * shrink};
  }
  return inside == local ? point : piece.origin + piece.axes * inside;
}

std::optional<CoreDistance> core_distance(const Convex& a, const Convex& b, const Vec3& guess, double precision) {
  Corners on_a, w;  // w holds points of b - a
  on_a[0] = core_support(a, guess);
  w[0] = core_support(b, -guess) - on_a[0];
  Vec3 v = w[0], witness = on_a[0];
  int count = 1;
  for (int iteration = 0; iteration < 64; ++iteration) {
    const double squared = length_squared(v);
    if (squared <= precision * precision) return std::nullopt;
    on_a[count] = core_support(a, v);
    w[count] = core_support(b, -v) - on_a[count];
    const double gain = dot(v, v - w[count]);
    if (gain <= 0 || gain * gain <= precision * precision * squared) break;
    const Nearest nearest = count == 1   ? nearest_on_edge(w, 0, 1)
                            : count == 2 ? nearest_on_triangle(w, 0, 1, 2)
                                         : nearest_on_tetrahedron(w);
    if (!(length_squared(nearest.point) < squared)) break;
    v = nearest.point;
    witness = {};
    int kept = 0;
    for (int i = 0; i <= count; ++i) {
      if (nearest.weights[i] == 0) continue;
      witness += on_a[i] * nearest.weights[i];
      on_a[kept] = on_a[i];
      w[kept++] = w[i];
    }
    count = kept;
  }
  const double distance = length(v);
  if (!(distance > precision)) return std::nullopt;
  return CoreDistance{v / distance, distance, witness};
}

}  // namespace kiln
