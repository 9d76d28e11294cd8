#include "core/mesh/tetrahedra/solid_mesh.h"

#include "core/geometry/bvh.h"

namespace kiln {

double volume_of(const SolidMesh& mesh) {
  double sum = 0;
  for (const Tetrahedron& at : mesh.tetrahedra) sum += volume_of(corners_of(at, mesh.points));
  return sum;
}

double quality_of(const TetrahedronCorners& corners) {
  double mean_square = 0;
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < i; ++j) mean_square += length_squared(corners[i] - corners[j]) / 6;
  }
  return 6 * std::numbers::sqrt2 * volume_of(corners) / (mean_square * std::sqrt(mean_square));
}

std::array<double, 4> weights_in(const TetrahedronCorners& corners, const Vec3& point) {
  const Vec3& origin = corners[0];
  const Vec3 rest = inverse(Mat3{corners[1] - origin, corners[2] - origin, corners[3] - origin}) * (point - origin);
  return {1 - rest.x - rest.y - rest.z, rest.x, rest.y, rest.z};
}

std::vector<std::uint32_t> renumber_points(std::span<Tetrahedron> tetrahedra) {
  std::vector<std::uint32_t> used;
  for (const Tetrahedron& at : tetrahedra) used.insert(used.end(), at.begin(), at.end());
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  for (Tetrahedron& at : tetrahedra) {
    for (std::uint32_t& point : at) point = std::ranges::lower_bound(used, point) - used.begin();
  }
  return used;
}

std::vector<Triangle> boundary_of(std::span<const Tetrahedron> tetrahedra) {
  std::vector<std::pair<Triangle, Triangle>> faces;  // its corners in rising order, and as wound
  faces.reserve(4 * tetrahedra.size());
  for (const Tetrahedron& at : tetrahedra) {
    for (const Triangle& face : faces_of(at)) std::ranges::sort(faces.emplace_back(face, face).first);
  }
  std::ranges::sort(faces);
  std::vector<Triangle> boundary;
  for (std::size_t i = 0; i < faces.size(); ++i) {
    if (i + 1 < faces.size() && faces[i].first == faces[i + 1].first) {
      ++i;
    } else {
      boundary.push_back(faces[i].second);
    }
  }
  return boundary;
}

std::vector<Embedded> embed(std::span<const Vec3> points, const SolidMesh& mesh) {
  std::vector<Aabb> boxes;
  boxes.reserve(mesh.tetrahedra.size());
  for (const Tetrahedron& at : mesh.tetrahedra) boxes.push_back(bounds_of(corners_of(at, mesh.points)));
  Bvh tree;
  tree.build(boxes);

  std::vector<Embedded> embedded(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    double best = -kInfinity;
    for (double reach = mesh.cell_size / 8; best == -kInfinity; reach *= 2) {
      const Aabb near = grown({points[i], points[i]}, reach);
      tree.query([&](const Aabb& box) { return overlaps(box, near); },
                 [&](std::uint32_t index) {
                   const Tetrahedron& at = mesh.tetrahedra[index];
                   const std::array<double, 4> weights = weights_in(corners_of(at, mesh.points), points[i]);
                   if (std::ranges::min(weights) > best) {
                     best = std::ranges::min(weights);
                     embedded[i] = {at, weights};
                   }
                 });
    }
  }
  return embedded;
}

}  // namespace kiln
