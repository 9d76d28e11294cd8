#include "core/deformable/contact/proximity.h"

#include "core/math/elementary.h"

namespace kiln {
namespace {

double clamped_ratio(double top, double bottom) { return top <= 0 ? 0 : top >= bottom ? 1 : top / bottom; }

Nearest nearest_on_triangle(const Corners& x) {
  const Vec3 u = x[2] - x[1], v = x[3] - x[1], p = x[0] - x[1];
  const double uu = dot(u, u), uv = dot(u, v), vv = dot(v, v), pu = dot(p, u), pv = dot(p, v);
  const double whole = uu * vv - uv * uv, s = vv * pu - uv * pv, t = uu * pv - uv * pu;
  const bool is_sliver = whole <= 1e-14 * uu * vv;
  Nearest best{.distance = kInfinity};
  const auto consider = [&](double along_u, double along_v, double rest) {
    const Vec3 offset = p - u * along_u - v * along_v;
    if (const double size = length_squared(offset); size < best.distance)
      best = {{1, -rest, -along_u, -along_v}, offset, size};
  };
  if (is_sliver || t < 0) {
    const double share = clamped_ratio(pu, uu);
    consider(share, 0, 1 - share);
  }
  if (is_sliver || s < 0) {
    const double share = clamped_ratio(pv, vv);
    consider(0, share, 1 - share);
  }
  if (is_sliver || s + t > whole) {
    const double share = clamped_ratio(dot(p - u, v - u), length_squared(v - u));
    consider(1 - share, share, 0);
  }
  if (best.distance == kInfinity) consider(s / whole, t / whole, (whole - s - t) / whole);
  best.distance = std::sqrt(best.distance);
  return best;
}

Nearest nearest_on_edges(const Corners& x) {
  const Vec3 u = x[1] - x[0], v = x[3] - x[2], r = x[0] - x[2];
  const double uu = dot(u, u), uv = dot(u, v), vv = dot(v, v), ur = dot(u, r), vr = dot(v, r);
  const Vec3 across = cross(u, v);  // it keeps its digits where the edges are nearly parallel
  double s = clamped_ratio(dot(cross(v, r), across), length_squared(across));
  const double t = clamped_ratio(uv * s + vr, vv);
  if (t == 0 || t == 1) s = clamped_ratio(uv * t - ur, uu);
  const Vec3 offset = r + u * s - v * t;
  return {{1 - s, s, t - 1, -t}, offset, length(offset)};
}

}  // namespace

Nearest nearest_of(const Corners& corners, Features features) {
  return features == Features::kTwoEdges ? nearest_on_edges(corners) : nearest_on_triangle(corners);
}

// Conservative advancement. The plane between the nearest points separates the features until some pair of corners
// closes to `level` along its normal.
std::optional<Nearest> first_approach(const Corners& from, const Corners& to, Features features, double level,
                                      double stop) {
  constexpr int kMostAdvances = 200;  // a safety limit; running out reports a contact
  const int split = static_cast<int>(features);
  Corners now = from;
  for (int advance = 0;; ++advance) {
    const Nearest nearest = nearest_of(now, features);
    if (nearest.distance <= stop || advance == kMostAdvances) return nearest;
    const Vec3 normal = nearest.offset * (1 / nearest.distance);
    double share = 1;
    for (int a = 0; a < split; ++a) {
      for (int b = split; b < 4; ++b) {
        const double end = dot(to[a] - to[b], normal);
        if (end >= level) continue;
        const double start = std::max(dot(now[a] - now[b], normal), nearest.distance);
        share = std::min(share, (start - level) / (start - end));
      }
    }
    if (share == 1) return std::nullopt;
    for (int i = 0; i < 4; ++i) now[i] += (to[i] - now[i]) * share;
  }
}

std::optional<FeatureProximity> proximity_of(const Corners& from, const Corners& to, Features features,
                                             const Nearest& end, double rounding, double skin, double too_near) {
  const double separation = rounding + skin, reach = separation + kSkinMargin * skin;
  const Vec3 normal = end.distance > 0 ? end.offset * (1 / end.distance) : Vec3{};
  const double least = std::min(end.distance, gap_between(from, features, normal));  // on the whole way
  const double highest_level = rounding > 0 ? rounding / 2 : 0.1 * skin;
  if (end.distance > reach && least > highest_level) return std::nullopt;

  const double start = nearest_of(from, features).distance;
  if (start <= too_near) return std::nullopt;
  // Features that are already close may come closer, but the distance never dwindles to nothing.
  const double level = std::max(std::min(highest_level, start / 2), std::min(1e-3 * skin, 0.999 * start));
  if (least <= level) {
    const double stop = level + 0.2 * std::min(level, start - level);
    if (const std::optional<Nearest> first = first_approach(from, to, features, level, stop)) {
      const Vec3 way = first->offset / first->distance;
      return FeatureProximity{first->weights, way, separation - dot(weighted(to, first->weights), way),
                              separation - start, true};
    }
  }
  if (end.distance > reach) return std::nullopt;
  return FeatureProximity{end.weights, normal, separation - end.distance, separation - start};
}

}  // namespace kiln
