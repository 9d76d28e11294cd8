#include "core/collision/mesh_features.h"

#include "core/base/parallel.h"
#include "core/collision/internal_edges.h"

namespace kiln {
namespace {

// A soup has two sides, so each of its creases is sharp from one of them, and hollow from the other.
void mark_edge(const ColliderSurface& surface, std::uint32_t triangle, int k, TriangleFeatures& features) {
  const Triangle& corners = surface.triangles[triangle];
  const std::uint32_t from = corners[k], to = corners[(k + 1) % 3], own = corners[(k + 2) % 3];
  const Vec3& origin = surface.vertices[from];
  const Vec3 along = surface.vertices[to] - origin;
  const Vec3 normal = normalized_or(cross(along, surface.vertices[own] - origin), {}), outward = cross(along, normal);
  bool is_flat = false, rises = false;
  double fold = -1;
  for_common_neighbours(surface, from, to, [&](std::uint32_t vertex) {
    if (vertex == own) return;
    const Vec3 wing = surface.vertices[vertex] - origin;
    const double height = dot(wing, normal);
    const bool is_level = square(height) <= square(kLevelSlope) * length_squared(wing);
    is_flat = is_flat || (is_level && dot(wing, outward) > 0);
    const double out = dot(wing, outward);
    fold = std::max(fold, out > 0 ? std::abs(height) * length(outward) / out : 1);
    if (!surface.solid[triangle] && !is_level && std::abs(height) * length(outward) > out)
      features.set(height > 0 ? TriangleFeatures::kWallInFront : TriangleFeatures::kWallBehind, k);
    rises = rises || (!is_level && height > 0);
  });
  if (rises && surface.solid[triangle]) {
    features.set(TriangleFeatures::kHollowEdge, k);
  } else if (!is_flat) {
    features.set(TriangleFeatures::kSharpEdge, k);
    features.raise_fold(fold < 0 ? 1 : fold);
  }
}

}  // namespace

std::vector<TriangleFeatures> find_features(const ColliderSurface& surface) {
  std::vector<TriangleFeatures> all(surface.triangles.size());
  parallel_for(all.size(), 4096, [&](std::uint32_t triangle) {
    for (int k = 0; k < 3; ++k) mark_edge(surface, triangle, k, all[triangle]);
  });
  std::vector<bool> edge_is_owned(surface.neighbours.indices.size()), corner_is_owned(surface.vertices.size());
  for (std::uint32_t triangle = 0; triangle < all.size(); ++triangle) {
    const Triangle& corners = surface.triangles[triangle];
    for (int k = 0; k < 3; ++k) {
      if (!all[triangle].has(TriangleFeatures::kSharpEdge, k)) continue;
      const auto [low, high] = std::minmax(corners[k], corners[(k + 1) % 3]);
      const std::span<const std::uint32_t> around = surface.neighbours[low];
      const std::size_t edge =
          surface.neighbours.starts[low] + (std::ranges::lower_bound(around, high) - around.begin());
      if (!edge_is_owned[edge]) all[triangle].set(TriangleFeatures::kOwnEdge, k);
      edge_is_owned[edge] = true;
      for (const int end : {k, (k + 1) % 3}) {
        if (!corner_is_owned[corners[end]]) all[triangle].set(TriangleFeatures::kOwnCorner, end);
        corner_is_owned[corners[end]] = true;
      }
    }
  }
  return all;
}

}  // namespace kiln
