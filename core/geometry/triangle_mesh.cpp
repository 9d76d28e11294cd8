#include "core/geometry/triangle_mesh.h"

#include <algorithm>

namespace kiln {

Aabb bounds_of(std::span<const Vec3> points) {
  Aabb bounds;
  for (const Vec3& point : points) bounds = merged(bounds, point);
  return bounds;
}

double surface_area(const TriangleMesh& mesh) {
  double area = 0;
  for (const Triangle& triangle : mesh.triangles) area += length(area_vector(mesh, triangle));
  return area;
}

bool is_closed(const TriangleMesh& mesh) {
  std::vector<std::uint64_t> rising, falling;
  for (const Triangle& triangle : mesh.triangles) {
    for (int corner = 0; corner < 3; ++corner) {
      const std::uint64_t from = triangle[corner], to = triangle[(corner + 1) % 3];
      if (from < to) rising.push_back(from << 32 | to);
      if (to < from) falling.push_back(to << 32 | from);
    }
  }
  if (rising.empty() || rising.size() != falling.size()) return false;
  std::sort(rising.begin(), rising.end());
  std::sort(falling.begin(), falling.end());
  return rising == falling;
}

}  // namespace kiln
