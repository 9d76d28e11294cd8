#include "core/collision/internal_edges.h"

namespace kiln {
namespace {

Vec3 vertex_at(const ColliderSurface& surface, std::uint32_t vertex, double since_deformed) {
  const Vec3& rest = surface.vertices[vertex];
  return surface.vertex_velocities.empty() ? rest : rest + surface.vertex_velocities[vertex] * since_deformed;
}

}  // namespace

Exposure exposure_of(const ColliderSurface& surface, std::uint32_t triangle, const Vec3& direction,
                     double since_deformed) {
  const auto point = [&](std::uint32_t vertex) { return vertex_at(surface, vertex, since_deformed); };
  const Triangle& corners = surface.triangles[triangle];
  const Mat3 points{point(corners[0]), point(corners[1]), point(corners[2])};
  Vec3 normal = normalized_or(cross(points.y - points.x, points.z - points.x), direction);
  if (dot(normal, direction) < 0) {
    if (surface.solid[triangle] && dot(normal, direction) < -kLevelSlope) return Exposure::kUseFace;
    normal = -normal;
  }

  // The corners that lead along the direction are the feature that is touched.
  const int top = largest_axis(transposed_times(points, direction));
  // How far the edge to a vertex rises along an axis; 0 if it is level.
  const auto tilt = [&](std::uint32_t vertex, const Vec3& axis) {
    const Vec3 edge = point(vertex) - points.column(top);
    const double rise = dot(edge, axis);
    return square(rise) <= square(kLevelSlope) * length_squared(edge) ? 0 : rise;
  };
  const std::uint32_t next = corners[(top + 1) % 3], last = corners[(top + 2) % 3];
  const bool next_leads = tilt(next, direction) >= 0, last_leads = tilt(last, direction) >= 0;
  if (next_leads && last_leads) return Exposure::kExposed;

  const auto of_partner = surface.neighbours[next_leads ? next : last];
  Exposure exposure = Exposure::kExposed;
  for (const std::uint32_t vertex : surface.neighbours[corners[top]]) {
    if (!(tilt(vertex, direction) > 0)) continue;
    if ((next_leads || last_leads) && !std::ranges::binary_search(of_partner, vertex)) continue;
    if (tilt(vertex, normal) < 0) return Exposure::kHidden;
    exposure = Exposure::kUseFace;
  }
  return exposure;
}

bool is_nearly_exposed(const ColliderSurface& surface, std::uint32_t triangle, const Vec3& direction, double slope,
                       double since_deformed) {
  const auto point = [&](std::uint32_t vertex) { return vertex_at(surface, vertex, since_deformed); };
  const Triangle& corners = surface.triangles[triangle];
  const Mat3 points{point(corners[0]), point(corners[1]), point(corners[2])};
  // The corner also belongs to triangles that face this way, and those speak for it.
  const double facing = dot(normalized_or(cross(points.y - points.x, points.z - points.x), {}), direction);
  if ((surface.solid[triangle] ? facing : std::abs(facing)) < slope) return false;
  const int top = largest_axis(transposed_times(points, direction));
  return std::ranges::none_of(surface.neighbours[corners[top]], [&](std::uint32_t neighbour) {
    const Vec3 edge = point(neighbour) - points.column(top);
    const double rise = dot(edge, direction);
    return rise > 0 && square(rise) > square(slope) * length_squared(edge);
  });
}

bool goes_on(const ColliderSurface& surface, std::uint32_t vertex, const Vec3& forward, const Vec3& up,
             double since_deformed) {
  const auto neighbours = surface.neighbours[vertex];
  return std::ranges::any_of(neighbours, [&](std::uint32_t neighbour) {
    const Vec3 edge = vertex_at(surface, neighbour, since_deformed) - vertex_at(surface, vertex, since_deformed);
    const double rounding = kLevelSlope * length(edge), rise = dot(edge, up);
    return rise > rounding || (rise > -rounding && dot(edge, forward) > rounding);
  });
}

}  // namespace kiln
