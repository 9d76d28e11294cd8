// A cylinder that rolls round on its rim does not slip, so it keeps its energy unless its material takes it.
#include <gtest/gtest.h>

#include "tests/core/support/specimens.h"

namespace kiln::testing {
namespace {

struct Wobbler {
  double radius, height, tilt;
};

constexpr Wobbler kCoin{0.012, 0.002, 0.6};

// It turns about the line from its contact to its centre, as fast as a thin disc does in a steady wobble.
TestScene wobbling(const Wobbler& wobbler, const Shape& floor, double duration) {
  const auto& [radius, height, tilt] = wobbler;
  TestScene scene(duration, 1);
  scene.sleep_enabled = true;
  scene.add("floor", floor, {}).type = BodyType::kStatic;
  const Quat rotation = about_axis(kUnitZ, tilt);
  const Vec3 arm = rotate(rotation, {radius, height / 2, 0});
  scene.add("body", Cylinder{radius, height / 2}, {0.13 * radius, arm.y, 0.3 * radius}, rotation).angular_velocity =
      normalized(arm) * (2 * std::sqrt(kGravity * math::sin(tilt) / radius));
  return scene;
}

// The greatest change, as a share of what it would lose by lying flat and still.
double energy_drift(const Wobbler& wobbler, const Baked& baked) {
  const double across = square(wobbler.radius) / 4 + square(wobbler.height) / 12;
  const auto energy = [&](const BodySample& body) {
    const Vec3 spin = unrotate(body.pose.rotation, body.angular_velocity);
    return kGravity * (body.pose.position.y - wobbler.height / 2) + length_squared(body.velocity) / 2 +
           dot(spin, times(spin, {across, square(wobbler.radius) / 2, across})) / 2;
  };
  const std::vector<BodySample> track = baked.track("body");
  double drift = 0;
  for (const BodySample& sample : track) drift = std::max(drift, std::abs(energy(sample) / energy(track[0]) - 1));
  return drift;
}

TEST(Wobble, KeepsItsEnergyOnEveryFloor) {
  for (const Wobbler& wobbler : {kCoin, Wobbler{0.012, 0.002, 0.1}, Wobbler{0.012, 0.002, 1.1},
                                 Wobbler{0.033, 0.115, 0.3}, Wobbler{0.3, 0.03, 0.6}}) {
    const double half = 40 * wobbler.radius;
    const std::vector<Specimen> floors{{"plane", shape_of(Plane{})},
                                       {"box", {{{cube_of(2 * half), {kUnitY * -half, {}}}}}},
                                       {"mesh", shape_of(grid_floor(40, 1.3 * wobbler.radius))}};
    for (const Specimen& floor : floors) {
      EXPECT_LT(energy_drift(wobbler, wobbling(wobbler, floor.shape, 3).bake()), 2e-3)
          << wobbler.radius << " tilted by " << wobbler.tilt << " on " << floor.name;
    }
  }
}

TEST(Wobble, KeepsMostOfItAtDraftQuality) {
  TestScene scene = wobbling(kCoin, shape_of(Plane{}), 3);
  scene.solver.quality = Quality::kDraft;
  EXPECT_LT(energy_drift(kCoin, scene.bake()), 0.04);
}

TEST(Wobble, EndsFlatUnderRollingResistance) {
  TestScene scene = wobbling(kCoin, shape_of(Plane{}), 10);
  scene.surface().patch = {.rolling_coefficient = 0.008, .compliance = 4e-11};
  const Baked baked = scene.bake();
  EXPECT_GT(baked.track("body")[25].pose.position.y, 0.003);
  EXPECT_NEAR(baked.last("body").pose.position.y, kCoin.height / 2, 1e-6);
  EXPECT_TRUE(baked.last("body").asleep);
}

}  // namespace
}  // namespace kiln::testing
