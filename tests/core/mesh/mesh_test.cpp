#include <gtest/gtest.h>

#include "core/geometry/mass_properties.h"
#include "core/mesh/decomposition.h"
#include "core/mesh/fitted.h"
#include "core/mesh/repair.h"
#include "core/mesh/surface_index.h"
#include "core/mesh/topology.h"
#include "tests/core/geometry/sample_meshes.h"

namespace kiln {
namespace {

using namespace samples;

double volume_of(const TriangleMesh& mesh) { return enclosed_mass_properties(mesh).volume; }

TriangleMesh joined(TriangleMesh mesh, const TriangleMesh& more) {
  append(mesh, more);
  return mesh;
}

TriangleMesh repaired(TriangleMesh mesh) {
  repair(mesh);
  return mesh;
}

// Each triangle on its own and wound by chance, with its corners off by up to `noise`.
TriangleMesh shattered(const TriangleMesh& mesh, double noise, int seed) {
  RandomStream random(seed);
  TriangleMesh loose;
  for (const Triangle& triangle : mesh.triangles) {
    TriangleMesh one{{}, {{0, 1, 2}}};
    for (const std::uint32_t v : triangle)
      one.vertices.push_back(mesh.vertices[v] + random_vector(random, -noise, noise));
    if (random.between(0, 1) < 0.5) flip(one.triangles[0]);
    append(loose, one);
  }
  return loose;
}

TriangleMesh cup() { return repaired(lathe({{0, 0}, {1, 0}, {1, 2}, {0.9, 2}, {0.9, 0.1}, {0, 0.1}}, 32)); }

TEST(Repair, RebuildsAHollowBoxFromLooseTriangles) {
  for (int seed = 0; seed < 20; ++seed) {
    TriangleMesh mesh = shattered(joined(box_mesh({2, 2, 2}), box_mesh({1, 1, 1})), seed % 2 * 1e-7, seed);
    const Repairs repairs = repair(mesh);
    EXPECT_TRUE(repairs.winding.closed);
    EXPECT_EQ(repairs.winding.cavities, 1U);
    EXPECT_EQ(mesh.vertices.size(), 16U);
    EXPECT_NEAR(volume_of(mesh), 7, 1e-5);
  }
}

TEST(Repair, KeepsSolidsThatTouchOrOverlap) {
  for (const Vec3& offset : {Vec3{1, 0, 0}, Vec3{1, 1, 0}, Vec3{1, 1, 1}, Vec3{0.3, 0.2, 0.1}}) {
    TriangleMesh mesh = joined(box_mesh({1, 1, 1}), box_mesh({1, 1, 1}, offset));
    for (Triangle& triangle : mesh.triangles) flip(triangle);
    EXPECT_TRUE(repair(mesh).winding.closed);
    EXPECT_NEAR(volume_of(mesh), 2, 1e-12);
  }
}

TEST(Repair, DropsRepeatedAndBackToBackTriangles) {
  TriangleMesh mesh = box_mesh({1, 1, 1});
  for (Triangle& triangle : mesh.triangles) flip(triangle);
  mesh = joined(joined(box_mesh({1, 1, 1}), mesh), mesh);
  mesh.triangles.push_back({0, 0, 1});
  const Repairs repairs = repair(mesh);
  EXPECT_EQ(repairs.repeated, 24U);
  EXPECT_EQ(repairs.degenerate, 1U);
  EXPECT_EQ(volume_of(mesh), 1);
}

TEST(Repair, StitchesATJunction) {
  TriangleMesh mesh = box_mesh({1, 1, 1});
  mesh.vertices.push_back((mesh.vertices[0] + mesh.vertices[2]) * 0.5);
  mesh.triangles[0] = {0, 8, 3};
  mesh.triangles.push_back({8, 2, 3});
  const Repairs repairs = repair(mesh);
  EXPECT_EQ(repairs.stitched, 1U);
  EXPECT_TRUE(repairs.winding.closed);
}

TEST(Repair, KeepsApartVerticesThatPartLater) {
  TriangleMesh mesh = joined(box_mesh({1, 1, 1}), box_mesh({1, 1, 1}, {1, 0, 0}));
  MeshAnimation animation{{1}, {joined(box_mesh({1, 1, 1}), box_mesh({1, 1, 1}, {2, 0, 0})).vertices}};
  repair(mesh, &animation);
  EXPECT_EQ(mesh.vertices.size(), 16U);
  EXPECT_EQ(volume_of({animation.vertices[0], mesh.triangles}), 2);
}

TEST(Repair, FillsAHole) {
  TriangleMesh mesh = box_mesh({1, 2, 3});
  mesh.triangles.resize(10);
  EXPECT_EQ(repair(mesh).open_edges, 4U);
  EXPECT_EQ(fill_holes(mesh).area, 6);
  EXPECT_EQ(volume_of(mesh), 6);
}

TEST(SurfaceIndex, TellsCrossingFromTouching) {
  const auto crosses = [](const Vec3& offset) {
    const TriangleMesh mesh = joined(box_mesh({1, 1, 1}), box_mesh({1, 1, 1}, offset));
    bool found = false;
    SurfaceIndex(mesh).for_each_crossing([&](std::uint32_t, std::uint32_t) { found = true; });
    return found;
  };
  EXPECT_TRUE(crosses({0.5, 0.3, 0.2}));
  EXPECT_FALSE(crosses({1, 0.3, 0.2}));
}

ConvexHull placed_hull(TriangleMesh mesh, const Pose& pose) {
  for (Vec3& vertex : mesh.vertices) vertex = to_parent(pose, vertex);
  return build_convex_hull(mesh.vertices);
}

TEST(Fitted, RecoversATurnedPrimitive) {
  for (int seed = 0; seed < 10; ++seed) {
    RandomStream random(seed);
    const Pose pose{random_vector(random, -5, 5), random_rotation(random)};
    const ConvexHull box = placed_hull(box_mesh({1, 1, 1.0 + seed}), pose);
    EXPECT_NEAR(mass_properties({{fit_box(box)}}).volume, 1 + seed, 1e-9);
    EXPECT_NEAR(std::get<Sphere>(fit_sphere(box).primitive).radius, length({1, 1, 1.0 + seed}) / 2, 1e-9);

    const Part cylinder = fit_cylinder(placed_hull(lathe({{1, -0.2}, {1, 0.2}}, 17), pose));
    EXPECT_NEAR(std::get<Cylinder>(cylinder.primitive).radius, 1, 1e-9);
    EXPECT_NEAR(std::get<Cylinder>(cylinder.primitive).half_height, 0.2, 1e-9);
    EXPECT_LT(length(cylinder.pose.position - pose.position), 1e-9);

    const Part capsule =
        fit_capsule(placed_hull(lathe({{0, -3}, {0.6, -2.8}, {1, -2}, {1, 2}, {0.6, 2.8}, {0, 3}}, 16), pose));
    EXPECT_NEAR(std::get<Capsule>(capsule.primitive).radius, 1, 1e-9);
    EXPECT_NEAR(std::get<Capsule>(capsule.primitive).half_length, 2, 1e-9);
  }
}

bool covers(const Shape& shape, const Vec3& point) {
  return std::ranges::any_of(shape.parts, [&](const Part& part) {
    const ConvexHull& hull = *std::get<Hull>(part.primitive).hull;
    for (std::size_t face = 0; face < hull.face_normals.size(); ++face) {
      if (dot(hull.face_normals[face], point - hull.vertices[hull.face_vertices[face][0]]) > 1e-5) return false;
    }
    return true;
  });
}

// The hulls cover all of the solid and nothing that is far from it, and they weigh what it does.
void expect_faithful(const TriangleMesh& mesh, double tolerance) {
  const Decomposition result = decompose(mesh, {tolerance, 64});
  EXPECT_LE(result.error, tolerance);
  EXPECT_NEAR(mass_properties(result.shape).volume, volume_of(mesh), 1e-5 * volume_of(mesh));
  const SurfaceIndex index(mesh);
  const Aabb bounds = bounds_of(mesh.vertices);
  RandomStream random(1);
  for (int i = 0; i < 3000; ++i) {
    const Vec3 point = bounds.low + times(bounds.size(), random_vector(random, 0, 1));
    if (covers(result.shape, point)) {
      EXPECT_TRUE(index.encloses(point) || index.distance(point, kInfinity) <= tolerance * length(bounds.size()));
    } else {
      EXPECT_FALSE(index.encloses(point));
    }
  }
}

TEST(Decomposition, KeepsACupHollow) { expect_faithful(cup(), 0.01); }

TEST(Decomposition, KeepsARingOpen) {
  expect_faithful(repaired(lathe({{1, 0}, {1.2, -0.2}, {1.4, 0}, {1.2, 0.2}, {1, 0}}, 48)), 0.01);
}

TEST(Decomposition, KeepsACavity) {
  expect_faithful(repaired(joined(box_mesh({2, 2, 2}), box_mesh({1.6, 1.6, 1.6}))), 0.01);
}

TEST(Decomposition, LeavesAConvexSolidWhole) { EXPECT_EQ(decompose(box_mesh({1, 2, 3}), {}).shape.parts.size(), 1U); }

TEST(Decomposition, ReportsTheErrorThatTooFewHullsLeave) {
  const Decomposition result = decompose(cup(), {0.01, 3});
  EXPECT_EQ(result.shape.parts.size(), 3U);
  EXPECT_GT(result.error, 0.05);
}

}  // namespace
}  // namespace kiln
