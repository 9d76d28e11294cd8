#include "core/mesh/refine.h"

#include <map>

#include "core/geometry/convex_hull.h"

namespace kiln {
namespace {

TriangleMesh icosahedron() {
  std::vector<Vec3> corners;
  for (int i = 0; i < 12; ++i) {
    Vec3& corner = corners.emplace_back();
    corner[i / 4] = i & 1 ? 1 : -1;
    corner[(i / 4 + 1) % 3] = (i & 2 ? 1 : -1) * std::numbers::phi;
  }
  return triangulate(build_convex_hull(corners));
}

}  // namespace

bool refine(TriangleMesh& mesh, double longest, std::size_t most_vertices) {
  if (surface_area(mesh) > square(longest) * static_cast<double>(most_vertices)) return false;
  // Every edge that is too long is halved sooner or later from both its sides, so no crack is left.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> middles;
  for (std::size_t index = 0; index < mesh.triangles.size() && mesh.vertices.size() <= most_vertices;) {
    const Triangle triangle = mesh.triangles[index];
    Vec3 sides;
    for (int i = 0; i < 3; ++i) sides[i] = length(mesh.vertices[triangle[i]] - mesh.vertices[triangle[(i + 1) % 3]]);
    const int side = largest_axis(sides);
    if (sides[side] <= longest) {
      ++index;
      continue;
    }
    const std::uint32_t from = triangle[side], to = triangle[(side + 1) % 3], across = triangle[(side + 2) % 3];
    const auto [middle, is_new] = middles.try_emplace(std::minmax(from, to), mesh.vertices.size());
    if (is_new) mesh.vertices.push_back((mesh.vertices[from] + mesh.vertices[to]) / 2);
    mesh.triangles[index] = {from, middle->second, across};
    mesh.triangles.push_back({middle->second, to, across});
  }
  return mesh.vertices.size() <= most_vertices;
}

TriangleMesh geodesic_sphere(double radius, double edge) {
  const TriangleMesh coarse = icosahedron();
  const int steps = static_cast<int>(std::max(1.0, std::round(1.2 * radius / edge)));
  TriangleMesh sphere;
  std::map<std::array<int, 12>, std::uint32_t> numbers;  // by the weights of the coarse corners
  for (const Triangle& face : coarse.triangles) {
    const auto vertex = [&](int i, int j) {
      std::array<int, 12> weights{};
      weights[face[0]] = steps - i - j, weights[face[1]] = i, weights[face[2]] = j;
      const auto [entry, is_new] = numbers.try_emplace(weights, sphere.vertices.size());
      Vec3 sum;
      for (const std::uint32_t corner : face) sum += coarse.vertices[corner] * weights[corner];
      if (is_new) sphere.vertices.push_back(normalized(sum) * radius);
      return entry->second;
    };
    for (int i = 0; i < steps; ++i) {
      for (int j = 0; i + j < steps; ++j) {
        sphere.triangles.push_back({vertex(i, j), vertex(i + 1, j), vertex(i, j + 1)});
        if (i + j + 1 < steps) sphere.triangles.push_back({vertex(i + 1, j), vertex(i + 1, j + 1), vertex(i, j + 1)});
      }
    }
  }
  return sphere;
}

}  // namespace kiln
