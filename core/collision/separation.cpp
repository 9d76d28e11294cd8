#include "core/collision/separation.h"

#include "core/collision/closest.h"
#include "core/collision/separating_axes.h"
#include "core/math/wide.h"

namespace kiln {
namespace {

// Shares of the size. The first is chosen well above the rounding of doubles, and the second so that cores which are
// that far apart have a well-conditioned normal.
constexpr double kPrecision = 1e-11;
constexpr double kClearance = 1e-4;

// The separating-axis test of two boxes, in a's frame (Gottschalk, Lin and Manocha 1996, "OBBTree: A Hierarchical
// Structure for Rapid Interference Detection").
KILN_HOT Separation box_separation(const Convex& a, const Convex& b, double size) {
  const WideMat3 into_a = transposed(wide(a.axes));
  const std::array<Wide3, 3> axes_b{into_a * b.axes.x, into_a * b.axes.y, into_a * b.axes.z};
  const std::array<Wide3, 3> reach{abs(axes_b[0]), abs(axes_b[1]), abs(axes_b[2])};
  const Wide3 offset = into_a * (b.origin - a.origin), half_a = wide(a.half);
  const Vec3 gaps_a = narrow(abs(offset) - half_a - WideMat3{reach[0], reach[1], reach[2]} * b.half);
  const Vec3 gaps_b = narrow(abs(transposed_times({axes_b[0], axes_b[1], axes_b[2]}, offset)) - wide(b.half) -
                             transposed_times({reach[0], reach[1], reach[2]}, half_a));
  const int face_a = largest_axis(gaps_a), face_b = largest_axis(gaps_b);
  // Rounding must not decide between equal axes, or a resting normal would flicker.
  const double tie = kPrecision * size;
  const bool on_b = gaps_b[face_b] > gaps_a[face_a] + tie;
  double best = on_b ? gaps_b[face_b] : gaps_a[face_a];
  Vec3 axis = on_b ? narrow(axes_b[face_b]) : kIdentity.column(face_a);

  // Lane i is for edge i of a, across edge j of b. Signed squares are compared, which spares most of the roots.
  const double half_b[3] = {b.half.x, b.half.y, b.half.z};
#pragma GCC unroll 3
  for (int j = 0; j < 3; ++j) {
    const int j1 = (j + 1) % 3, j2 = (j + 2) % 3;
    const Wide3 next = rolled(reach[j]), last = rolled(next);
    const Wide3 sines_squared = times(next, next) + times(last, last);
    const Wide3 gaps = abs(cross(offset, axes_b[j])) - times(rolled(half_a), last) -
                       times(rolled(rolled(half_a)), next) - reach[j2] * half_b[j1] - reach[j1] * half_b[j2];
    const Wide3 beyond_tie = gaps - wide(splat(tie));
    const Wide3 lead = times(beyond_tie, abs(beyond_tie)) - sines_squared * (best * std::abs(best));
    if (std::max({lead[0], lead[1], lead[2]}) <= 0) continue;
    for (int i = 0; i < 3; ++i) {
      const double sine = std::sqrt(sines_squared[i]);
      if (sine < 1e-4 || gaps[i] <= best * sine + tie) continue;
      best = gaps[i] / sine;
      axis = cross(kIdentity.column(i), narrow(axes_b[j])) / sine;
    }
  }
  return {a.axes * (dot(axis, narrow(offset)) < 0 ? -axis : axis), best, std::nullopt};
}

// The penetration depth of cores that touch or overlap, by repeated GJK in place of EPA. Lifting b clear along the
// normal and asking for the distance gives a normal that is at least as good, and for polyhedra a few rounds of this
// end exactly on a face or a pair of edges.
Separation climb(const Convex& a, const Convex& b, Vec3 normal, double size, Simplex simplex) {
  const double roundings = a.rounding + b.rounding;
  double core_gap = gap_along(a, b, normal) + roundings;
  std::optional<Vec3> on_core;
  double clearance = kClearance * size;
  for (int round = 0; round < 24; ++round) {
    const double lift = std::max(0.0, clearance - core_gap);
    const auto apart = core_distance(a, moved(b, normal * lift), normal, kPrecision * size, simplex);
    if (!apart) {
      // Between long thin pieces, rounding can hide so small a clearance.
      if ((clearance *= 8) > size) break;
      continue;
    }
    const double turn = length_squared(apart->normal - normal), before = core_gap;
    core_gap = apart->distance - lift * dot(normal, apart->normal);
    normal = apart->normal;
    on_core = apart->on_a;
    if (lift == 0 || turn < 1e-16 || core_gap - before < kPrecision * size) break;
  }
  return {normal, core_gap - roundings, (on_core ? *on_core : core_support(a, normal)) + normal * a.rounding, simplex};
}

Segment spine_or_edge(const Convex& piece, const Vec3& direction) {
  const Vec3 half = piece.axes.y * piece.half.y;
  if (!piece.is_curved() || piece.tapers()) return support_edge(piece, direction);
  return {piece.origin - half, piece.origin + half};
}

// The search only approaches the normal of a cylinder. On its side or cap, or against a face, that has a closed form.
void polish(const Convex& a, const Convex& b, double size, Separation& found) {
  BestAxis best(a, b);
  best.offer(found.normal);
  const double advantage = 10 * kPrecision * size;
  const Segment on_a = spine_or_edge(a, found.normal), on_b = spine_or_edge(b, -found.normal);
  const Segment between = closest_between(on_a, on_b);
  best.offer(between.to - between.from, advantage);
  if (a.tapers() || b.tapers()) {  // a line on its side touches the other's, so nothing lies between them
    const Vec3 across = cross(on_a.to - on_a.from, on_b.to - on_b.from);
    best.offer(dot(across, found.normal) < 0 ? -across : across, advantage);
  }
  Feature feature;
  find_feature(a, found.normal, feature);
  if (feature.is_face()) best.offer(feature.normal, advantage);
  find_feature(b, -found.normal, feature);
  if (feature.is_face()) best.offer(-feature.normal, advantage);
  found.normal = best.result().normal;
  found.gap = best.result().gap;
}

std::optional<CoreDistance> distance_to_centre(const Convex& a, const Convex& b) {
  const bool centre_is_a = a.kind == ConvexKind::kSphere;
  const Vec3 on_a = centre_is_a ? a.origin : closest_on_core(a, b.origin);
  const Vec3 between = (centre_is_a ? closest_on_core(b, a.origin) : b.origin) - on_a;
  const double distance = length(between);
  return distance > 0 ? std::optional(CoreDistance{between / distance, distance, on_a}) : std::nullopt;
}

}  // namespace

Separation exact_separation(const Convex& a, const Convex& b, const Vec3& hint, double size, const Simplex& start) {
  const auto either = [&](ConvexKind kind) { return a.kind == kind || b.kind == kind; };
  const bool has_hint = hint != Vec3{}, closed_form = either(ConvexKind::kSphere) && !either(ConvexKind::kHull);
  const double roundings = a.rounding + b.rounding;
  Simplex simplex = start;
  const auto from_cores = [&](const CoreDistance& cores) {
    return Separation{cores.normal, cores.distance - roundings, cores.on_a + cores.normal * a.rounding, simplex};
  };
  std::optional<CoreDistance> apart = distance_if_unchanged(a, b, hint, kPrecision * size, start);
  if (apart) return from_cores(*apart);
  if (closed_form) {
    apart = distance_to_centre(a, b);
  } else if (!has_hint || roundings > 0) {
    apart = core_distance(a, b, has_hint ? hint : b.origin - a.origin, kPrecision * size, simplex);
  }
  const bool clear = apart && apart->distance > kClearance * size;
  const auto first_normal = [&] { return apart ? apart->normal : has_hint ? hint : best_separating_axis(a, b).normal; };
  Separation found = clear ? from_cores(*apart) : climb(a, b, first_normal(), size, simplex);
  if (either(ConvexKind::kCylinder) && !(clear && closed_form)) polish(a, b, size, found);
  return found;
}

Separation separation(const Convex& a, const Convex& b, const Vec3& hint, double size, const Simplex& start) {
  const bool boxes = a.kind == ConvexKind::kBox && b.kind == ConvexKind::kBox;
  return boxes ? box_separation(a, b, size) : exact_separation(a, b, hint, size, start);
}

}  // namespace kiln
