#include "core/collision/probes.h"

#include "core/geometry/ray.h"

namespace kiln {
namespace {

constexpr std::size_t kMostProbes = 64;  // of each kind; chosen to bound the cost of a pair
// Of the size: how far a probe lies under a solid's vertex. It is well over the 1% of overlap that draft allows.
constexpr double kProbeDepth = 0.05;

void add_convex_probe(std::uint32_t index, Collider& collider) {
  const Convex& piece = collider.convexes[index];
  Vec3 centre;
  double clearance = origin_depth(piece) + piece.rounding;
  if (const ConvexHull* hull = piece.hull) {
    for (const Vec3& vertex : hull->vertices) centre += vertex / static_cast<double>(hull->vertices.size());
    clearance = kInfinity;
    for (std::size_t face = 0; face < hull->face_normals.size(); ++face)
      clearance =
          std::min(clearance, dot(hull->face_normals[face], hull->vertices[hull->face_vertices[face][0]] - centre));
  }
  collider.probes.push_back({piece.origin + piece.axes * centre, index});
  collider.probe_clearance = std::min(collider.probe_clearance, clearance);
}

// Rising. A soup has nothing but its vertices to keep it on one side, so a small one gets them all.
std::vector<std::uint32_t> outline_vertices(const Collider& collider) {
  const ColliderSurface& surface = collider.surface;
  const std::vector<Vec3>& vertices = surface.vertices;
  const bool is_soup = std::ranges::find(surface.solid, false) != surface.solid.end();
  std::vector<std::uint32_t> chosen;
  for (std::uint32_t v = 0; is_soup && vertices.size() <= kMostProbes && v < vertices.size(); ++v) chosen.push_back(v);
  if (!chosen.empty()) return chosen;
  const Vec3 extent = max(collider.tree.nodes()[0].box.size(), splat(collider.size));
  for (const Vec3& direction : cube_directions()) {
    const Vec3 along = over(direction + kAskew * 1e-3, extent);
    const auto farthest =
        std::ranges::max_element(vertices, {}, [&](const Vec3& vertex) { return dot(vertex, along); });
    chosen.push_back(farthest - vertices.begin());
  }
  std::ranges::sort(chosen);
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return chosen;
}

void add_vertex_probe(std::uint32_t vertex, Collider& collider) {
  const ColliderSurface& surface = collider.surface;
  const Vec3& point = surface.vertices[vertex];
  const auto has_vertex = [&](std::uint32_t t) { return std::ranges::count(surface.triangles[t], vertex) > 0; };
  std::uint32_t own = kNone;
  Vec3 outward;
  for_triangles(
      collider, [&](const Aabb& box) { return contains(box, point); },
      [&](std::uint32_t t) {
        if (!has_vertex(t)) return;
        const auto [a, b, c] = corners_of(surface, t);
        outward += normalized_or(cross(b - a, c - a), {});
        own = std::min(own, t);
      });
  if (own == kNone) return;
  const Ray inward{point, -normalized_or(outward, {})};
  double depth = surface.solid[own] ? kProbeDepth * collider.size : 0;
  for_triangles(
      collider, [&](const Aabb& box) { return depth > 0 && inward.meets(box, 2 * depth); },
      [&](std::uint32_t t) {
        const RayHit hit = inward.hit(corners_of(surface, t));
        if (hit.step != 0 && !has_vertex(t)) depth = std::min(depth, hit.distance / 2);
      });
  collider.probes.push_back(
      {point + inward.direction * depth, static_cast<std::uint32_t>(collider.convexes.size() + own), vertex});
  collider.probe_clearance = std::min(collider.probe_clearance, depth);
}

}  // namespace

void place_probes(Collider& collider) {
  const std::size_t stride = 1 + collider.convexes.size() / (kMostProbes + 1);
  for (std::size_t piece = 0; piece < collider.convexes.size(); piece += stride) add_convex_probe(piece, collider);
  if (collider.surface.triangles.empty()) return;
  for (const std::uint32_t vertex : outline_vertices(collider)) add_vertex_probe(vertex, collider);
  collider.probes.shrink_to_fit();
}

std::span<const Vec3> cube_directions() {
  static constexpr std::array<Vec3, 14> kDirections{{{0, 1, 0},
                                                     {0, 0, 1},
                                                     {1, 0, 0},
                                                     {-1, 0, 0},
                                                     {0, 0, -1},
                                                     {0, -1, 0},
                                                     {1, 1, 1},
                                                     {1, 1, -1},
                                                     {-1, 1, 1},
                                                     {-1, 1, -1},
                                                     {1, -1, 1},
                                                     {1, -1, -1},
                                                     {-1, -1, 1},
                                                     {-1, -1, -1}}};
  return kDirections;
}

Vec3 farthest_point(const Collider& collider, const Vec3& direction) {
  Vec3 farthest;
  double height = -kInfinity;
  const auto offer = [&](const Vec3& point) {
    if (dot(point, direction) <= height) return;
    farthest = point;
    height = dot(point, direction);
  };
  for (const Convex& piece : collider.convexes) offer(core_support(piece, direction) + direction * piece.rounding);
  for (const Vec3& vertex : collider.surface.vertices) offer(vertex);
  return farthest;
}

}  // namespace kiln
