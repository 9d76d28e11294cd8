#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/math/aabb.h"

namespace kiln {

using Triangle = std::array<std::uint32_t, 3>;

// Triangles wind counter-clockwise seen from outside.
struct TriangleMesh {
  std::vector<Vec3> vertices;
  std::vector<Triangle> triangles;
};

// The triangle's normal times its area.
inline Vec3 area_vector(const TriangleMesh& mesh, const Triangle& triangle) {
  const Vec3& a = mesh.vertices[triangle[0]];
  return cross(mesh.vertices[triangle[1]] - a, mesh.vertices[triangle[2]] - a) * 0.5;
}

Aabb bounds_of(std::span<const Vec3> points);
double surface_area(const TriangleMesh& mesh);

// Whether each edge is run along as often in one direction as in the other, so that the mesh encloses a volume.
bool is_closed(const TriangleMesh& mesh);

}  // namespace kiln
