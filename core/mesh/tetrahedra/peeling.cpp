#include "core/mesh/tetrahedra/peeling.h"

#include <set>

namespace kiln {
namespace {

// Chosen as a trade between keeping slivers and wearing the surface away.
constexpr double kFlatOnBoundary = 0.75;  // the least cosine between its outer faces and their mean normal

constexpr double kPoorQuality = 0.45;

Triangle from_lowest(Triangle face) {
  std::rotate(face.begin(), std::ranges::min_element(face), face.end());
  return face;
}

// By point: whether it is next to one that is inside. A fin or a rod has none, and must not be worn away.
std::vector<bool> points_on_thick_parts(const SolidMesh& mesh, const std::set<Triangle>& outer_faces) {
  std::vector<bool> outer(mesh.points.size()), thick(mesh.points.size());
  for (const auto& [a, b, c] : outer_faces) outer[a] = outer[b] = outer[c] = true;
  for (const auto& [a, b, c, d] : mesh.tetrahedra) {
    if (!outer[a] || !outer[b] || !outer[c] || !outer[d]) thick[a] = thick[b] = thick[c] = thick[d] = true;
  }
  return thick;
}

}  // namespace

bool peel_flat_tetrahedra(SolidMesh& mesh) {
  std::set<Triangle> outer_faces;
  std::set<std::pair<std::uint32_t, std::uint32_t>> outer_edges;
  for (const auto& [a, b, c] : boundary_of(mesh.tetrahedra)) {
    outer_faces.insert(from_lowest({a, b, c}));
    outer_edges.insert({{a, b}, {b, c}, {c, a}});
  }
  const std::vector<bool> on_thick = points_on_thick_parts(mesh, outer_faces);

  const auto peels = [&](const Tetrahedron& at) {
    const std::array<Triangle, 4> faces = faces_of(at);
    std::vector<Vec3> areas;
    std::vector<std::uint32_t> across;  // from the outer faces
    Vec3 sum;
    for (int i = 0; i < 4; ++i) {
      if (!outer_faces.contains(from_lowest(faces[i]))) continue;
      const Vec3& origin = mesh.points[faces[i][0]];
      sum += areas.emplace_back(cross(mesh.points[faces[i][1]] - origin, mesh.points[faces[i][2]] - origin));
      across.push_back(at[i]);
    }
    // With two outer faces, the edge that is across from both comes to the surface, so it must not be there already.
    if (areas.size() != 3 && (areas.size() != 2 || outer_edges.contains({across[0], across[1]}))) return false;
    const auto is_level = [&](const Vec3& area) { return dot(normalized(area), normalized(sum)) > kFlatOnBoundary; };
    const bool is_squeezed = quality_of(corners_of(at, mesh.points)) < kPoorQuality &&
                             std::ranges::count_if(at, [&](std::uint32_t point) { return on_thick[point]; }) >= 3;
    if (!std::ranges::all_of(areas, is_level) && !is_squeezed) return false;
    outer_edges.insert({{across[0], across[1]}, {across[1], across[0]}});
    return true;
  };
  std::vector<Tetrahedron> kept;
  std::vector<std::uint32_t> cells;
  for (std::size_t t = 0; t < mesh.tetrahedra.size(); ++t) {
    if (peels(mesh.tetrahedra[t])) continue;
    kept.push_back(mesh.tetrahedra[t]);
    cells.push_back(mesh.cells[t]);
  }
  if (kept.size() == mesh.tetrahedra.size()) return false;
  mesh.tetrahedra = std::move(kept);
  mesh.cells = std::move(cells);
  const std::vector<Vec3> points = std::move(mesh.points);
  mesh.points.clear();
  for (const std::uint32_t former : renumber_points(mesh.tetrahedra)) mesh.points.push_back(points[former]);
  return true;
}

}  // namespace kiln
