#include "core/collision/closest.h"

#include <utility>

#include "core/base/cpu_clones.h"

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

// A simplex of the difference b - a, and its point that is nearest to the origin.
struct Search {
  Corners on_a, w;
  std::array<std::uint32_t, 4> of_a, of_b;
  int count = 0;
  Vec3 v, witness;

  void put(const Corner& a, const Corner& b) {
    on_a[count] = a.point;
    w[count] = b.point - a.point;
    of_a[count] = a.number;
    of_b[count] = b.number;
  }
  void put(const Convex& a, const Convex& b, const Simplex& simplex) {
    for (count = 0; count < simplex.count; ++count) {
      put({corner_point(a, simplex.of_a[count]), simplex.of_a[count]},
          {corner_point(b, simplex.of_b[count]), simplex.of_b[count]});
    }
  }

  Nearest nearest_of(int corners) const {
    return corners == 1   ? Nearest{w[0], {1}}
           : corners == 2 ? nearest_on_edge(w, 0, 1)
           : corners == 3 ? nearest_on_triangle(w, 0, 1, 2)
                          : nearest_on_tetrahedron(w);
  }

  // Keeps those of the first corners that the point needs.
  void move_to(const Nearest& nearest, int corners) {
    v = nearest.point;
    witness = {};
    count = 0;
    for (int i = 0; i < corners; ++i) {
      if (nearest.weights[i] == 0) continue;
      witness += on_a[i] * nearest.weights[i];
      on_a[count] = on_a[i];
      w[count] = w[i];
      of_a[count] = of_a[i];
      of_b[count] = of_b[i];
      ++count;
    }
  }

  Simplex simplex() const {
    Simplex simplex{.count = static_cast<std::uint16_t>(count)};
    for (int i = 0; i < count; ++i) {
      if (std::max(of_a[i], of_b[i]) > UINT16_MAX) return {};
      simplex.of_a[i] = of_a[i];
      simplex.of_b[i] = of_b[i];
    }
    return simplex;
  }
};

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

// In the half-plane through the axis and the point, a cone is a trapezium.
SignedDistance distance_to_cone(const Convex& cone, const Vec3& local) {
  const Vec3 level{local.x, 0, local.z}, point{length(level), local.y, 0};
  const Vec3 bottom{cone.half.x, -cone.half.y, 0}, top{cone.half.z, cone.half.y, 0};
  const Vec3 side = normalized(Vec3{top.y - bottom.y, bottom.x - top.x, 0});
  SignedDistance nearest{dot(point - bottom, side), side};
  for (const Vec3& rim : {bottom, top}) {
    const Vec3 cap = kUnitY * (rim.y / top.y);
    if (rim.x > 0 && dot(point - rim, cap) > nearest.distance) nearest = {dot(point - rim, cap), cap};
  }
  if (nearest.distance > 0) {
    const bool is_over_cap = std::abs(point.y) > top.y && point.x <= cone.rim_radius(point.y);
    const Vec3 offset = is_over_cap ? kUnitY * (point.y - std::copysign(top.y, point.y))
                                    : point - closest_on_segment({bottom, top}, point);
    // Very near the surface, the offset is mostly rounding.
    if (length(offset) > 1e-6 * top.y) nearest = {length(offset), normalized(offset)};
  }
  return {nearest.distance, normalized_or(level, kUnitX) * nearest.normal.x + kUnitY * nearest.normal.y};
}

Vec3 closest_on_core(const Convex& piece, const Vec3& point) {
  if (piece.kind == ConvexKind::kTriangle) {
    const Vec3 offset = piece.origin - point;
    return point +
           nearest_on_triangle({offset + piece.axes.x, offset + piece.axes.y, offset + piece.axes.z}, 0, 1, 2).point;
  }
  const Vec3 local = transposed_times(piece.axes, point - piece.origin);
  if (piece.tapers()) {
    const auto [distance, normal] = distance_to_cone(piece, local);
    return distance <= 0 ? point : point - piece.axes * normal * distance;
  }
  Vec3 inside = max(-piece.half, min(piece.half, local));
  if (piece.kind == ConvexKind::kCylinder) {
    const double across = std::sqrt(local.x * local.x + local.z * local.z);
    const double shrink = across > piece.half.x ? piece.half.x / across : 1;
    inside = {local.x * shrink, inside.y, local.z * shrink};
  }
  return inside == local ? point : piece.origin + piece.axes * inside;
}

std::optional<CoreDistance> core_distance(const Convex& a, const Convex& b, const Vec3& guess, double precision,
                                          Simplex& simplex) {
  Search search;
  search.put(a, b, std::exchange(simplex, {}));
  if (search.count == 0) {
    search.put(farthest_corner(a, guess), farthest_corner(b, -guess));
    ++search.count;
  }
  search.move_to(search.nearest_of(search.count), search.count);
  const Vec3& v = search.v;
  for (int iteration = 0; iteration < 64; ++iteration) {
    const double squared = length_squared(v);
    if (!(squared > precision * precision)) return std::nullopt;
    search.put(farthest_corner(a, v), farthest_corner(b, -v));
    const double gain = dot(v, v - search.w[search.count]);
    if (gain <= 0 || gain * gain <= precision * precision * squared) break;
    const Nearest nearest = search.nearest_of(search.count + 1);
    if (!(length_squared(nearest.point) < squared)) break;
    search.move_to(nearest, search.count + 1);
  }
  const double distance = length(v);
  if (!(distance > precision)) return std::nullopt;
  if (a.kind != ConvexKind::kCylinder && b.kind != ConvexKind::kCylinder) simplex = search.simplex();
  return CoreDistance{v / distance, distance, search.witness};
}

KILN_HOT std::optional<CoreDistance> distance_if_unchanged(const Convex& a, const Convex& b, const Vec3& guess,
                                                           double precision, const Simplex& simplex) {
  if (simplex.count != 3) return std::nullopt;
  Search search;
  search.put(a, b, simplex);
  const Corners& w = search.w;
  const Vec3 u = w[1] - w[0], v = w[2] - w[0], n = cross(u, v);
  const double squared = length_squared(n), facing = dot(n, guess);
  if (!(squared > 1e-8 * length_squared(u) * length_squared(v)) || square(facing) < 0.8 * squared) return std::nullopt;
  const double along_u = dot(cross(v, w[0]), n), along_v = dot(cross(w[0], u), n);
  if (!(along_u > 0 && along_v > 0 && along_u + along_v < squared)) return std::nullopt;
  const Vec3 normal = n * ((facing > 0 ? 1 : -1) / std::sqrt(squared));
  const double distance = dot(normal, w[0]);
  if (gap_along(a, b, normal) + a.rounding + b.rounding < distance - precision) return std::nullopt;
  const Corners& on_a = search.on_a;
  return CoreDistance{normal, distance,
                      on_a[0] + ((on_a[1] - on_a[0]) * along_u + (on_a[2] - on_a[0]) * along_v) * (1 / squared)};
}

}  // namespace kiln
