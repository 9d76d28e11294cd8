#include "core/collision/inner_edges.h"

namespace kiln {

Exposure exposure_of(const ColliderSurface& surface, std::uint32_t triangle, const Vec3& direction,
                     double since_deformed) {
  constexpr double kLevel = 1e-6;  // a slope below this is rounding; mesh files hold floats
  const auto point = [&](std::uint32_t vertex) {
    const Vec3& rest = surface.vertices[vertex];
    return surface.vertex_velocities.empty() ? rest : rest + surface.vertex_velocities[vertex] * since_deformed;
  };
  const Triangle& corners = surface.triangles[triangle];
  const Mat3 points{point(corners[0]), point(corners[1]), point(corners[2])};
  Vec3 normal = normalized_or(cross(points.y - points.x, points.z - points.x), direction);
  if (dot(normal, direction) < 0) {
    if (surface.solid[triangle] && dot(normal, direction) < -kLevel) return Exposure::kUseFace;
    normal = -normal;
  }

  // The corners that lead along the direction are the feature that is touched.
  const int top = largest_axis(transposed_times(points, direction));
  const auto slope = [&](std::uint32_t vertex, const Vec3& axis) {
    const Vec3 edge = point(vertex) - points.column(top);
    return dot(edge, axis) / length(edge);
  };
  const std::uint32_t next = corners[(top + 1) % 3], last = corners[(top + 2) % 3];
  const bool next_leads = slope(next, direction) > -kLevel, last_leads = slope(last, direction) > -kLevel;
  if (next_leads && last_leads) return Exposure::kExposed;

  const auto of_partner = surface.neighbours[next_leads ? next : last];
  Exposure exposure = Exposure::kExposed;
  for (const std::uint32_t vertex : surface.neighbours[corners[top]]) {
    if ((next_leads || last_leads) && !std::binary_search(of_partner.begin(), of_partner.end(), vertex)) continue;
    if (!(slope(vertex, direction) > kLevel)) continue;
    if (slope(vertex, normal) < -kLevel) return Exposure::kHidden;
    exposure = Exposure::kUseFace;
  }
  return exposure;
}

}  // namespace kiln
