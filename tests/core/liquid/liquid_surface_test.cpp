#include "core/liquid/surface/surface_mesh.h"
#include "tests/core/liquid/liquid_scenes.h"

namespace kiln::testing {
namespace {

double volume_within(const TriangleMesh& mesh) {
  double volume = 0;
  for (const Triangle& triangle : mesh.triangles)
    volume += dot(mesh.vertices[triangle[0]] - mesh.vertices[0], area_vector(mesh, triangle)) / 3;
  return volume;
}

TEST(LiquidSurface, OfABlockIsClosedFlatAndHoldsItsVolume) {
  LiquidTest scene(0.04, 0.05);
  scene.water().has_surface = true;
  scene.fill({-0.33, 0.01, 100}, {0.67, 0.81, 101});
  const TriangleMesh mesh = scene.bake().frames[0].particles[0].surface;
  EXPECT_TRUE(is_closed(mesh));
  EXPECT_NEAR(volume_within(mesh), 0.8, 0.02 * 0.8);
  for (const Vec3& vertex : mesh.vertices) {
    if (vertex.y < 0.5 || std::abs(vertex.x - 0.17) > 0.35 || std::abs(vertex.z - 100.5) > 0.35) continue;
    ASSERT_NEAR(vertex.y, 0.81, 0.002);
  }
}

TEST(LiquidSurface, HoldsItsVolumeThroughASplashAndStaysInTheTank) {
  LiquidTest scene(1.2, 0.02);
  scene.water().has_surface = true;
  scene.add_tank(0.5, 0.2);
  scene.fill({}, {0.2, 0.4, 0.2});
  const Baked baked = scene.bake();
  for (const Frame& frame : std::span(baked.frames).subspan(1)) {
    const TriangleMesh& mesh = frame.particles[0].surface;
    EXPECT_NEAR(volume_within(mesh) / 0.016, 1, 0.025) << frame.when.frame;
    EXPECT_GT(bounds_of(mesh.vertices).low.y, -0.002) << frame.when.frame;
  }
}

// The particles are as rough as those of a calm pool, and move a little between the two meshes.
TEST(LiquidSurface, OfDisorderedParticlesIsSmoothAndSteady) {
  const auto heights = [](const Vec3& move) {
    RandomStream random(3, 0);
    std::vector<Vec3> points;
    for (int k = 0; k < 30 * 30 * 6; ++k) {
      const int layer = k / 900;
      const Vec3 site{static_cast<double>(k % 30), static_cast<double>(layer), static_cast<double>(k / 30 % 30)};
      points.push_back(site + any_point(random) * 0.12 + move);
    }
    Aabb top;
    for (const Vec3& vertex : liquid::surface_of(points, 1).vertices) {
      if (vertex.y > 4 && std::abs(vertex.x - 15) < 8 && std::abs(vertex.z - 15) < 8) top = merged(top, vertex - move);
    }
    return top;
  };
  const Aabb first = heights({}), second = heights({0.3, 0.37, 0.1});
  EXPECT_LT(first.size().y, 0.1);
  EXPECT_NEAR(first.centre().y, 5.5, 0.1);
  EXPECT_NEAR(second.centre().y, first.centre().y, 0.03);
}

TEST(LiquidSurface, KeepsASheetThatIsStretchedThin) {
  std::vector<Vec3> sheet;
  for (int x = 0; x < 20; ++x) {
    for (int z = 0; z < 20; ++z) sheet.push_back({1.3 * x, 0.011 * x, 1.3 * z});
  }
  const TriangleMesh mesh = liquid::surface_of(sheet, 1);
  EXPECT_TRUE(is_closed(mesh));
  EXPECT_EQ(mesh.triangles.size(), 2 * mesh.vertices.size() - 4) << "one piece with no holes";
  EXPECT_NEAR(volume_within(mesh), 400, 10);
}

TEST(LiquidSurface, ShowsALoneDropAtAboutItsSize) {
  RandomStream random(1, 0);
  for (int trial = 0; trial < 20; ++trial) {
    const TriangleMesh mesh = liquid::surface_of(std::vector{any_point(random) * 10}, 1);
    EXPECT_TRUE(is_closed(mesh));
    const Vec3 size = bounds_of(mesh.vertices).size();
    EXPECT_NEAR((size.x + size.y + size.z) / 3, 1.24, 0.3) << "the diameter of a ball of its volume";
  }
  EXPECT_TRUE(liquid::surface_of({}, 1).triangles.empty());
}

TEST(LiquidSurface, OfSprayIsClosedAndHasNoEmptyTriangle) {
  RandomStream random(2, 0);
  std::vector<Vec3> spray(3000);
  for (Vec3& drop : spray) drop = any_point(random) * 10;
  const TriangleMesh mesh = liquid::surface_of(spray, 1);
  EXPECT_TRUE(is_closed(mesh));
  EXPECT_GT(volume_within(mesh), 0);
  for (const Triangle& triangle : mesh.triangles) ASSERT_GT(length(area_vector(mesh, triangle)), 0);
}

}  // namespace
}  // namespace kiln::testing
