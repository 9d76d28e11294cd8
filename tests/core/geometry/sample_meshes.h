#pragma once

#include "core/base/random.h"
#include "core/geometry/triangle_mesh.h"

namespace kiln::samples {

inline Vec3 random_vector(RandomStream& random, double low, double high) {
  return {random.between(low, high), random.between(low, high), random.between(low, high)};
}

inline Quat random_rotation(RandomStream& random) { return from_rotation_vector(random_vector(random, -2, 2)); }

inline TriangleMesh box_mesh(const Vec3& size, const Vec3& centre = {}) {
  TriangleMesh mesh;
  for (int i = 0; i < 8; ++i) {
    mesh.vertices.push_back(centre + times(size, {i & 1 ? 0.5 : -0.5, i & 2 ? 0.5 : -0.5, i & 4 ? 0.5 : -0.5}));
  }
  mesh.triangles = {{0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6}, {0, 1, 5}, {0, 5, 4},
                    {2, 6, 7}, {2, 7, 3}, {0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}};
  return mesh;
}

// Turns a profile of (radius, height) about y. It faces outward where it climbs. Points on the axis are not welded.
inline TriangleMesh lathe(const std::vector<std::array<double, 2>>& profile, std::uint32_t sides) {
  TriangleMesh mesh;
  for (std::uint32_t ring = 0; ring < profile.size(); ++ring) {
    const auto [radius, height] = profile[ring];
    for (std::uint32_t side = 0; side < sides; ++side) {
      const double half_turns = 2.0 * side / sides;
      mesh.vertices.push_back({radius * math::sin_pi(half_turns), height, radius * math::cos_pi(half_turns)});
      if (ring == 0) continue;
      const std::uint32_t a = ring * sides + side, b = ring * sides + (side + 1) % sides;
      mesh.triangles.insert(mesh.triangles.end(), {{a - sides, b - sides, b}, {a - sides, b, a}});
    }
  }
  return mesh;
}

}  // namespace kiln::samples
