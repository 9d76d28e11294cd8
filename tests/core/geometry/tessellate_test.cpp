#include "core/geometry/tessellate.h"

#include <gtest/gtest.h>

#include <set>

namespace kiln {
namespace {

// Checks that the surface is closed, that its normals face the way its triangles do, and what it holds.
void expect_solid(const Primitive& primitive, double volume, double share) {
  const Tessellation surface = tessellate({{{primitive, {{1, 2, 3}, about_axis_degrees(kUnitX, 40)}}}});
  const auto& [vertices, triangles] = surface.mesh;
  ASSERT_EQ(surface.corner_normals.size(), 3 * triangles.size());
  std::set<std::pair<std::uint32_t, std::uint32_t>> edges;
  double held = 0;
  for (std::size_t t = 0; t < triangles.size(); ++t) {
    const Vec3 &a = vertices[triangles[t][0]], &b = vertices[triangles[t][1]], &c = vertices[triangles[t][2]];
    held += dot(a, cross(b, c)) / 6;
    for (int i = 0; i < 3; ++i) {
      EXPECT_TRUE(edges.emplace(triangles[t][i], triangles[t][(i + 1) % 3]).second);
      EXPECT_NEAR(dot(surface.corner_normals[3 * t + i], normalized(cross(b - a, c - a))), 1, 0.01);
    }
  }
  for (const auto& [from, to] : edges) EXPECT_TRUE(edges.contains({to, from}));
  EXPECT_NEAR(held, volume, share * volume);
}

TEST(Tessellate, SolidsAreClosedAndFaceOutward) {
  const std::vector<Vec3> corners{{}, kUnitX, kUnitY, kUnitZ};
  expect_solid(Box{{1, 2, 3}}, 48, 1e-12);
  expect_solid(Hull{std::make_shared<ConvexHull>(build_convex_hull(corners))}, 1.0 / 6, 1e-12);
  expect_solid(Sphere{2}, 32 * kPi / 3, 0.01);
  expect_solid(Cylinder{2, 3}, 24 * kPi, 0.01);
  expect_solid(Capsule{1, 2}, 4 * kPi + 4 * kPi / 3, 0.01);
}

TEST(Tessellate, AMeshIsSmoothButForItsCreases) {
  const auto as_mesh = [](const Primitive& primitive) {
    return tessellate({{{Mesh{std::make_shared<TriangleMesh>(tessellate({{{primitive}}}).mesh)}}}});
  };
  const Tessellation ball = as_mesh(Sphere{1});
  EXPECT_TRUE(ball.two_sided);
  EXPECT_EQ(split_at_creases(ball).normals.size(), ball.mesh.vertices.size());
  EXPECT_EQ(split_at_creases(as_mesh(Box{{1, 1, 1}})).normals.size(), 24U);
}

TEST(Tessellate, APlaneIsASquareThatFacesUp) {
  const auto [mesh, normals, two_sided, inner] = tessellate({{{Plane{}}}}, {.plane_half_size = 7});
  Vec3 area;
  for (const auto& [a, b, c] : mesh.triangles) {
    area += cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]) / 2;
  }
  EXPECT_EQ(area, (Vec3{0, 196, 0}));
}

}  // namespace
}  // namespace kiln
