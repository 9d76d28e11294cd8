#include "core/mesh/tetrahedra/surface_samples.h"

#include <set>

namespace kiln {

// Each box of a grid keeps the first point that falls in it for each of the six ways that a face can look.
SurfaceSamples sample_surface(const TriangleMesh& surface, const SurfaceIndex& index, double spacing) {
  SurfaceSamples samples;
  std::set<std::array<double, 4>> taken;
  const auto offer = [&](const Vec3& point, const Vec3& normal) {
    const Vec3 box = point / spacing;
    const int axis = largest_axis(abs(normal));
    if (!taken.insert({std::floor(box.x), std::floor(box.y), std::floor(box.z), normal[axis] > 0 ? axis : axis + 3.0})
             .second)
      return;
    if (index.encloses(point + normal * (1e-4 * spacing))) {
      samples.some_hidden = true;
    } else {
      samples.outer.push_back({point, normal});
    }
  };
  for (const Triangle& triangle : surface.triangles) {
    const Vec3 normal = normalized_or(area_vector(surface, triangle), {});
    if (normal == Vec3{}) continue;
    // In rows along the shortest side, so that a long thin triangle gets few points.
    Vec3 sides;
    for (int i = 0; i < 3; ++i)
      sides[i] = length(surface.vertices[triangle[(i + 1) % 3]] - surface.vertices[triangle[(i + 2) % 3]]);
    const int tip = largest_axis(-sides);
    const Vec3 &apex = surface.vertices[triangle[tip]], &left = surface.vertices[triangle[(tip + 1) % 3]];
    const Vec3 base = surface.vertices[triangle[(tip + 2) % 3]] - left;
    const int rows = 1 + static_cast<int>(max_component(sides) / spacing);
    for (int row = 0; row < rows; ++row) {
      const double down = (row + 0.5) / rows;
      const int count = 1 + static_cast<int>(down * sides[tip] / spacing);
      for (int i = 0; i < count; ++i) offer(apex + (left - apex + base * ((i + 0.5) / count)) * down, normal);
    }
  }
  return samples;
}

}  // namespace kiln
