// Meshes whose facets are smaller than a step's motion.
#include <gtest/gtest.h>

#include <numbers>

#include "core/math/elementary.h"
#include "tests/core/support/specimens.h"

namespace kiln::testing {
namespace {

constexpr std::uint32_t kSides = 24;
constexpr double kPitch = 0.004, kRise = 0.0005;

struct Course {
  double height = 0, radius = 0, depth = 0;  // of the thread
};

// A solid of revolution whose outline is a loop.
Mesh threaded(const std::vector<Course>& outline) {
  TriangleMesh mesh;
  const auto count = static_cast<std::uint32_t>(outline.size());
  for (std::uint32_t ring = 0; ring < count; ++ring) {
    const auto [height, radius, depth] = outline[ring];
    for (std::uint32_t side = 0; side < kSides; ++side) {
      const double angle = 2 * std::numbers::pi * side / kSides;
      const double reach = radius + depth * math::cos(angle - 2 * std::numbers::pi * height / kPitch);
      mesh.vertices.push_back({reach * math::cos(angle), height, -reach * math::sin(angle)});
      const auto at = [&](std::uint32_t up, std::uint32_t on) {
        return (ring + up) % count * kSides + (side + on) % kSides;
      };
      mesh.triangles.push_back({at(0, 0), at(0, 1), at(1, 0)});
      mesh.triangles.push_back({at(0, 1), at(1, 1), at(1, 0)});
    }
  }
  return {std::make_shared<const TriangleMesh>(std::move(mesh)), true};
}

// The threads are 0.4 mm apart, and the nut's rim moves 5 mm in a step.
TEST(Threads, ASpinningNutIsNotTakenToBeInsideItsBoltAtDraft) {
  std::vector<Course> bolt{{16 * kRise, 0.002}, {0, 0.002}}, nut{{0, 0.02}, {8 * kRise, 0.02}};
  for (int ring = 0; ring <= 16; ++ring) bolt.push_back({ring * kRise, 0.011, 0.001});
  for (int ring = 8; ring >= 0; --ring) nut.push_back({ring * kRise, 0.0114, 0.001});
  TestScene scene(0.04, 0);
  scene.solver.quality = Quality::kDraft;
  scene.add_fixed("bolt", threaded(bolt), {});
  scene.add("nut", threaded(nut), kUnitY * kPitch).angular_velocity.y = -30;
  const Baked baked = scene.bake();
  EXPECT_FALSE(baked.warns("start_overlap"));
  EXPECT_FALSE(baked.warns("overlap"));
  EXPECT_NEAR(baked.last("nut").pose.position.y, kPitch * (1 - 30 * 0.04 / (2 * std::numbers::pi)), 4e-4);
}

}  // namespace
}  // namespace kiln::testing
