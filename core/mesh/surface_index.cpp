#include "core/mesh/surface_index.h"

#include "core/geometry/ray.h"

namespace kiln {
namespace {

using Corners = std::array<Vec3, 3>;

constexpr double kTouching = 1e-6;  // of the mesh's size: a few roundings to single precision

Vec3 normal_of(const Corners& t) { return cross(t[1] - t[0], t[2] - t[0]); }

double triangle_distance_squared(const Corners& triangle, const Vec3& point) {
  const Vec3 normal = normal_of(triangle);
  double nearest = kInfinity;
  for (int i = 0; i < 3; ++i) {
    const Vec3 edge = triangle[(i + 1) % 3] - triangle[i], offset = point - triangle[i];
    if (dot(cross(edge, offset), normal) > 0 || edge == Vec3{}) continue;
    const double along = std::clamp(dot(offset, edge) / length_squared(edge), 0.0, 1.0);
    nearest = std::min(nearest, length_squared(offset - edge * along));
  }
  return nearest < kInfinity ? nearest : square(dot(point - triangle[0], normal)) / length_squared(normal);
}

// The interval along `line` where the triangle cuts the plane of `other`, as in Moeller 1997, "A Fast Triangle-Triangle
// Intersection Test". Empty unless it reaches well to both sides.
std::array<double, 2> cut_span(const Corners& triangle, const Corners& other, const Vec3& line, double tolerance) {
  const Vec3 normal = normalized_or(normal_of(other), {});
  Vec3 heights;
  for (int i = 0; i < 3; ++i) heights[i] = dot(triangle[i] - other[0], normal);
  std::array<double, 2> span{kInfinity, -kInfinity};
  if (min_component(heights) > -tolerance || max_component(heights) < tolerance) return span;
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    if ((heights[i] > 0) == (heights[j] > 0)) continue;
    const double at = dot(triangle[i] + (triangle[j] - triangle[i]) * (heights[i] / (heights[i] - heights[j])), line);
    span = {std::min(span[0], at), std::max(span[1], at)};
  }
  return span;
}

bool pass_through(const Corners& a, const Corners& b, double tolerance) {
  const Vec3 line = normalized_or(cross(normal_of(a), normal_of(b)), {});
  const auto first = cut_span(a, b, line, tolerance), second = cut_span(b, a, line, tolerance);
  return std::min(first[1], second[1]) - std::max(first[0], second[0]) > tolerance;
}

}  // namespace

SurfaceIndex::SurfaceIndex(const TriangleMesh& mesh) : mesh_(mesh) {
  std::vector<Aabb> boxes(mesh.triangles.size());
  for (std::uint32_t triangle = 0; triangle < boxes.size(); ++triangle) boxes[triangle] = bounds_of(corners(triangle));
  tree_.build(boxes);
}

Corners SurfaceIndex::corners(std::uint32_t triangle) const {
  const auto [a, b, c] = mesh_.triangles[triangle];
  return {mesh_.vertices[a], mesh_.vertices[b], mesh_.vertices[c]};
}

double SurfaceIndex::distance(const Vec3& point, double limit) const {
  double nearest = square(limit);
  tree_.query([&](const Aabb& box) { return distance_squared(box, point) < nearest; },
              [&](std::uint32_t triangle) {
                nearest = std::min(nearest, triangle_distance_squared(corners(triangle), point));
              });
  return std::sqrt(nearest);
}

void SurfaceIndex::for_each_within(const Vec3& point, double reach,
                                   const std::function<void(std::uint32_t, double)>& visit) const {
  tree_.query([&](const Aabb& box) { return distance_squared(box, point) <= square(reach); },
              [&](std::uint32_t triangle) {
                const double distance = std::sqrt(triangle_distance_squared(corners(triangle), point));
                if (distance <= reach) visit(triangle, distance);
              });
}

void SurfaceIndex::cast_ray(const Vec3& point, const std::function<void(std::uint32_t, int)>& visit) const {
  const Ray ray{point, kAskew};
  tree_.query([&](const Aabb& box) { return ray.meets(box); },
              [&](std::uint32_t index) {
                if (const int step = ray.hit(corners(index)).step; step != 0) visit(index, step);
              });
}

bool SurfaceIndex::encloses(const Vec3& point) const {
  int winding = 0;
  cast_ray(point, [&](std::uint32_t, int step) { winding += step; });
  return winding > 0;
}

void SurfaceIndex::for_each_crossing(const std::function<void(std::uint32_t, std::uint32_t)>& visit) const {
  const double tolerance = kTouching * length(bounds_of(mesh_.vertices).size());
  for (std::uint32_t a = 0; a < mesh_.triangles.size(); ++a) {
    const Corners triangle = corners(a);
    const Aabb bounds = bounds_of(triangle);
    tree_.query([&](const Aabb& box) { return overlaps(box, bounds); },
                [&](std::uint32_t b) {
                  if (a < b && pass_through(triangle, corners(b), tolerance)) visit(a, b);
                });
  }
}

void SurfaceIndex::for_each_pierced(const Vec3& from, const Vec3& to,
                                    const std::function<void(std::uint32_t)>& visit) const {
  const double tolerance = kTouching * length(to - from);
  const Aabb bounds = grown({min(from, to), max(from, to)}, tolerance);
  tree_.query([&](const Aabb& box) { return overlaps(box, bounds); },
              [&](std::uint32_t index) {
                const Corners triangle = corners(index);
                const Vec3 normal = normalized_or(normal_of(triangle), {});
                const double first = dot(from - triangle[0], normal), last = dot(to - triangle[0], normal);
                if (std::min(first, last) > -tolerance || std::max(first, last) < tolerance) return;
                const Vec3 point = from + (to - from) * (first / (first - last));
                if (triangle_distance_squared(triangle, point) <= square(tolerance)) visit(index);
              });
}

}  // namespace kiln
