#include "core/collision/casts.h"

#include "core/collision/probes.h"
#include "core/collision/separation.h"
#include "core/collision/solid_spans.h"

namespace kiln {
namespace {

// Of a body's size: a shape cast ends this far from touching, where the normal is still well conditioned.
constexpr double kCastGap = 1e-7;
// A motion along a surface, to within rounding, does not strike it.
constexpr double kLeastApproach = 1e-9;

Convex piece_in_frame(const Collider& collider, std::uint32_t piece, const Pose& pose) {
  Convex convex{ConvexKind::kTriangle};
  if (piece < collider.convexes.size()) {
    convex = collider.convexes[piece];
  } else {
    const auto [a, b, c] = corners_of(collider.surface, piece - collider.convexes.size());
    convex.origin = (a + b + c) / 3;
    convex.axes = {a - convex.origin, b - convex.origin, c - convex.origin};
  }
  convex.origin = to_parent(pose, convex.origin);
  convex.axes = to_matrix(pose.rotation) * convex.axes;
  return convex;
}

// Conservative advancement: each step goes as far as the plane that separates the two (van den Bergen 2004).
std::optional<CastHit> cast_at_piece(const Convex& target, const Convex& moving, const Vec3& direction, double reach,
                                     double size) {
  constexpr int kMostSteps = 64;  // a path that only grazes the piece halves its way in each
  double distance = 0;
  Vec3 hint = -direction;
  for (int step = 0; step < kMostSteps; ++step) {
    const Separation now = exact_separation(target, moved(moving, direction * distance), hint, size);
    const double rate = -dot(now.normal, direction);
    if (rate < kLeastApproach) break;
    if (now.gap < 2 * kCastGap * size) return CastHit{distance, now.on_a.value_or(target.origin), now.normal};
    distance += (now.gap - kCastGap * size) / rate;
    if (distance > reach) break;
    hint = now.normal;
  }
  return std::nullopt;
}

std::optional<CastHit> cast_at_plane(const Convex& plane, const Vec3& lowest, const Vec3& direction, double reach) {
  const Vec3& normal = plane.axes.y;
  const double rate = -dot(normal, direction);
  if (rate < kLeastApproach) return std::nullopt;
  const double distance = std::max(0.0, dot(lowest - plane.origin, normal)) / rate;
  if (distance > reach) return std::nullopt;
  return CastHit{distance, lowest + direction * distance, normal};
}

// The nearest of the hits in the target's frame.
class NearestHit {
 public:
  explicit NearestHit(double reach) : reach_(reach) {}

  double reach() const { return reach_; }

  void add(const std::optional<CastHit>& hit) {
    if (!hit || hit->distance > reach_) return;
    nearest_ = *hit;
    has_hit_ = true;
    reach_ = hit->distance;
  }

  std::optional<CastHit> in_world(const Pose& target) const {
    if (!has_hit_) return std::nullopt;
    return CastHit{reach_, to_parent(target, nearest_.point), rotate(target.rotation, nearest_.normal)};
  }

 private:
  double reach_;
  CastHit nearest_;
  bool has_hit_ = false;
};

}  // namespace

std::optional<CastHit> cast_ray(const Placement& target, const Vec3& origin, const Vec3& direction, double reach) {
  const Collider& collider = *target.collider;
  const Pose pose{target.position, target.rotation};
  const Ray ray(to_local(pose, origin), unrotate(pose.rotation, direction));
  NearestHit nearest(reach);
  for (const Convex& plane : collider.planes) {
    if (dot(ray.origin - plane.origin, plane.axes.y) >= 0)
      nearest.add(cast_at_plane(plane, ray.origin, ray.direction, reach));
  }
  collider.tree.query([&](const Aabb& box) { return ray.meets(box, nearest.reach()); },
                      [&](std::uint32_t piece) {
                        const std::optional<RayEntry> entry = ray_entry(collider, piece, ray);
                        if (!entry) return;
                        const Vec3 point = ray.origin + ray.direction * entry->distance;
                        nearest.add(CastHit{entry->distance, point, entry->normal});
                      });
  return nearest.in_world(pose);
}

std::optional<CastHit> cast_shape(const Placement& target, const Placement& moving, const Vec3& direction,
                                  double reach) {
  const Collider& collider = *target.collider;
  const Pose pose{target.position, target.rotation}, start = inverse(pose) * Pose{moving.position, moving.rotation};
  const Vec3 along = unrotate(pose.rotation, direction);
  const double size = std::min(collider.size, moving.collider->size);
  NearestHit nearest(reach);
  for (std::uint32_t own = 0; own < moving.collider->bounded_pieces(); ++own) {
    const Convex piece = piece_in_frame(*moving.collider, own, start);
    for (const Convex& plane : collider.planes) {
      const Vec3 lowest = core_support(piece, -plane.axes.y) - plane.axes.y * piece.rounding;
      nearest.add(cast_at_plane(plane, lowest, along, reach));
    }
    const Aabb bounds = bounds_of(piece);
    const Ray path(bounds.centre(), along);
    const Vec3 half = bounds.size() / 2 + splat(2 * kCastGap * size);
    collider.tree.query(
        [&](const Aabb& box) {
          return path.meets({box.low - half, box.high + half}, nearest.reach());
        },
        [&](std::uint32_t other) {
          nearest.add(cast_at_piece(piece_in_frame(collider, other, {}), piece, along, nearest.reach(), size));
        });
  }
  return nearest.in_world(pose);
}

}  // namespace kiln
