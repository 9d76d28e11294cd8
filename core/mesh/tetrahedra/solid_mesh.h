// A solid as tetrahedra.
#pragma once

#include "core/geometry/flexible_mesh.h"

namespace kiln {

struct SolidMesh {
  std::vector<Vec3> points;
  std::vector<Tetrahedron> tetrahedra;
  double cell_size = 0;
  double wanted_volume = 0;          // of the solid that it stands for
  std::vector<std::uint32_t> cells;  // as in SoftSolid
};

using TetrahedronCorners = std::array<Vec3, 4>;

inline TetrahedronCorners corners_of(const Tetrahedron& at, std::span<const Vec3> points) {
  return {points[at[0]], points[at[1]], points[at[2]], points[at[3]]};
}

// Negative if it is inside out.
inline double volume_of(const TetrahedronCorners& p) {
  return determinant({p[1] - p[0], p[2] - p[0], p[3] - p[0]}) / 6;
}
double volume_of(const SolidMesh& mesh);

// Its volume over that of a regular tetrahedron with the same mean square edge: 1 at best, and 0 if it is flat.
double quality_of(const TetrahedronCorners& corners);

// The weights of the corners that give the point.
std::array<double, 4> weights_in(const TetrahedronCorners& corners, const Vec3& point);

// Each is across from the corner of the same number, and wound outward.
inline std::array<Triangle, 4> faces_of(const Tetrahedron& at) {
  const auto [a, b, c, d] = at;
  return {{{b, c, d}, {c, a, d}, {a, b, d}, {a, c, b}}};
}

// Numbers the points that are in use from 0, in the same order. Returns the former number of each.
std::vector<std::uint32_t> renumber_points(std::span<Tetrahedron> tetrahedra);

// The faces that only one tetrahedron has, wound outward.
std::vector<Triangle> boundary_of(std::span<const Tetrahedron> tetrahedra);

// Ties each point to the tetrahedron that holds it, or else to the one that it is least far outside of.
std::vector<Embedded> embed(std::span<const Vec3> points, const SolidMesh& mesh);

}  // namespace kiln
