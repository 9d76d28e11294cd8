#include "io/export/points/liquid_surface.h"

#include "core/geometry/bvh.h"

namespace kiln {

// They are averaged over two rings of triangles, since one would show the grid that the surface was found on.
std::vector<Vec3> surface_normals(const TriangleMesh& surface) {
  std::vector<Vec3> areas(surface.vertices.size()), sums(surface.vertices.size());
  for (const Triangle& triangle : surface.triangles) {
    const Vec3 area = area_vector(surface, triangle);
    for (const std::uint32_t vertex : triangle) areas[vertex] += area;
  }
  for (const Triangle& triangle : surface.triangles) {
    const Vec3 around = areas[triangle[0]] + areas[triangle[1]] + areas[triangle[2]];
    for (const std::uint32_t vertex : triangle) sums[vertex] += around;
  }
  for (Vec3& sum : sums) sum = normalized_or(sum, kUnitY);
  return sums;
}

// Shepard's weighted mean, with a kernel that falls smoothly to 0. It reaches farther where no particle is near.
std::vector<Vec3> surface_velocities(const ParticleSample& sample) {
  constexpr double kReachInWidths = 1.5, kLeastReach = 1e-9;
  const std::vector<Vec3>& vertices = sample.surface.vertices;
  std::vector<Vec3> velocities(vertices.size());
  if (sample.positions.empty() || vertices.empty()) return velocities;

  std::vector<Aabb> boxes;
  boxes.reserve(sample.positions.size());
  for (const Vec3& position : sample.positions) boxes.push_back({position, position});
  Bvh tree;
  tree.build(boxes);
  const double first_reach = std::max(kReachInWidths * std::ranges::max(sample.widths), kLeastReach);
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    Vec3 sum;
    double total = 0;
    for (double reach_squared = square(first_reach); total == 0 && reach_squared < kInfinity; reach_squared *= 4) {
      const auto is_near = [&](const Aabb& box) { return distance_squared(box, vertices[i]) < reach_squared; };
      tree.query(is_near, [&](std::uint32_t particle) {
        const double nearness = 1 - length_squared(sample.positions[particle] - vertices[i]) / reach_squared;
        const double weight = nearness * nearness * nearness;
        sum += sample.velocities[particle] * weight;
        total += weight;
      });
    }
    if (total > 0) velocities[i] = sum / total;
  }
  return velocities;
}

}  // namespace kiln
