#include "core/collision/solid_spans.h"

#include "core/collision/closest.h"
#include "core/collision/probes.h"

namespace kiln {
namespace {

struct SurfaceHit {
  double distance = 0;
  int step = 0;  // as in RayHit
  std::uint32_t piece = kNone;
  Vec3 normal;
};

// Where the whole line of the ray last leaves the hull's planes. It may pass the hull by.
SurfaceHit hull_exit(const Convex& piece, const Ray& ray) {
  const ConvexHull& hull = *piece.hull;
  const Vec3 origin = transposed_times(piece.axes, ray.origin - piece.origin);
  const Vec3 direction = transposed_times(piece.axes, ray.direction);
  SurfaceHit exit{kInfinity, 1};
  for (std::size_t face = 0; face < hull.face_normals.size(); ++face) {
    const Vec3& normal = hull.face_normals[face];
    const double depth = dot(hull.vertices[hull.face_vertices[face][0]] - origin, normal);
    const double rate = dot(direction, normal);
    if (rate == 0 && depth < 0) return {};
    if (rate > 0 && depth / rate < exit.distance) exit = {depth / rate, 1, kNone, piece.axes * normal};
  }
  return exit;
}

// Where the whole line of the ray leaves the piece, by Newton's method on the distance from beyond it.
SurfaceHit convex_exit(const Convex& piece, const Ray& ray) {
  if (piece.hull != nullptr) return hull_exit(piece, ray);
  constexpr int kMostSteps = 32;  // a line that only grazes the piece halves its way in each
  const double radius = length(piece.half) + piece.rounding;
  const double near = 1e-7 * radius;  // the search ends this far out, where the normal is still well conditioned
  double distance = dot(piece.origin - ray.origin, ray.direction) + 2 * radius;
  for (int step = 0; step < kMostSteps; ++step) {
    const Vec3 point = ray.origin + ray.direction * distance;
    const Vec3 offset = point - closest_on_core(piece, point);
    const Vec3 normal = normalized_or(offset, ray.direction);
    const double gap = length(offset) - piece.rounding;
    const double rate = dot(normal, ray.direction);
    if (!(rate > 0)) break;
    if (gap < 2 * near) return {distance, 1, kNone, normal};
    distance -= (gap - near) / rate;
  }
  return {};
}

void add_hits(const Collider& collider, std::uint32_t piece, const Ray& ray, std::vector<SurfaceHit>& hits) {
  if (piece >= collider.convexes.size()) {
    const auto corners = corners_of(collider.surface, piece - collider.convexes.size());
    const RayHit hit = ray.hit(corners);
    if (hit.step != 0)
      hits.push_back({hit.distance, hit.step, piece,
                      normalized_or(cross(corners[1] - corners[0], corners[2] - corners[0]), ray.direction)});
    return;
  }
  const SurfaceHit exit = convex_exit(collider.convexes[piece], ray);
  const SurfaceHit entry = convex_exit(collider.convexes[piece], {ray.origin, -ray.direction});
  if (exit.step == 0 || entry.step == 0 || exit.distance <= std::max(0.0, -entry.distance)) return;
  hits.push_back({exit.distance, 1, piece, exit.normal});
  if (entry.distance < 0) hits.push_back({-entry.distance, -1, piece, entry.normal});
}

}  // namespace

bool has_inside(const Collider& collider, std::uint32_t piece) {
  if (piece < collider.convexes.size() || piece >= collider.bounded_pieces()) return piece < collider.convexes.size();
  const ColliderSurface& surface = collider.surface;
  const std::size_t triangle = piece - collider.convexes.size();
  return surface.solid[triangle] || (!surface.ground.empty() && surface.ground[triangle]);
}

std::optional<RayEntry> ray_entry(const Collider& collider, std::uint32_t piece, const Ray& ray) {
  std::vector<SurfaceHit> hits;
  add_hits(collider, piece, ray, hits);
  for (const SurfaceHit& hit : hits) {
    if (hit.step < 0) return RayEntry{hit.distance, hit.normal};
    if (!has_inside(collider, piece)) return RayEntry{hit.distance, -hit.normal};
  }
  return std::nullopt;
}

std::vector<SolidSpan> solid_spans(const Collider& collider, const Ray& ray) {
  std::vector<SurfaceHit> hits;
  collider.tree.query([&](const Aabb& box) { return ray.meets(box); },
                      [&](std::uint32_t piece) {
                        if (has_inside(collider, piece)) add_hits(collider, piece, ray, hits);
                      });
  // From the far end, where the winding number is 0.
  std::ranges::stable_sort(hits, std::greater(), &SurfaceHit::distance);
  std::vector<SolidSpan> spans;
  int winding = 0;
  for (const SurfaceHit& hit : hits) {
    const bool was_inside = winding > 0;
    winding += hit.step;
    if (winding > 0 && !was_inside) spans.push_back({0, hit.distance, hit.piece, hit.normal});
    if (winding <= 0 && was_inside) spans.back().from = hit.distance;
  }
  std::ranges::reverse(spans);
  return spans;
}

}  // namespace kiln
