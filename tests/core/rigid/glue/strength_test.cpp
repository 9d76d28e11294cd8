// The load at which glue breaks, against beam theory.
#include "tests/core/rigid/glue/glued_scene.h"

namespace kiln::testing {
namespace {

constexpr double kWeightDensity = 1000 * kGravity;

GluedScene beside_a_wall() {
  GluedScene scene(0.08);
  scene.put_fixed(cube_of(2), -kUnitX);
  return scene;
}

GluedScene cantilever(int slices, const Vec3& size, double strength) {
  GluedScene scene = beside_a_wall();
  scene.glue(scene.bricks({}, size, slices), strength, {0});
  return scene;
}

TEST(GlueStrength, ACantileverBreaksOnceAtItsRootInAnyNumberOfSlices) {
  const double stress = 3 * kWeightDensity * 3 * 3 / 0.3;
  for (const int slices : {1, 40, 300}) {
    EXPECT_EQ(cantilever(slices, {3, 0.3, 0.2}, 1.001 * stress).breaks(), 0) << slices;
    const std::vector<Event> breaks = cantilever(slices, {3, 0.3, 0.2}, 0.9 * stress).bake().events(EventKind::kBreak);
    ASSERT_EQ(breaks.size(), 1) << slices;
    EXPECT_LT(length(breaks[0].point - Vec3{0, 0.15, 0.1}), 1e-12);
  }
}

TEST(GlueStrength, AJoistIsStrongerOnEdgeThanFlat) {
  for (const Vec3& size : {Vec3{2, 0.3, 0.05}, Vec3{2, 0.05, 0.3}})
    expect_breaks_at(3 * kWeightDensity * 4 / size.y, 1e-3, [&](double s) { return cantilever(2, size, s); });
}

TEST(GlueStrength, ARoundBeamBreaksAtItsOwnSectionModulus) {
  expect_breaks_at(2 * kWeightDensity * 4 / 0.1, 0.01, [](double strength) {
    GluedScene scene = beside_a_wall();
    scene.glue({scene.put(Cylinder{0.1, 1}, kUnitX, rotation_between(kUnitY, kUnitX))}, strength, {0});
    return scene;
  });
}

TEST(GlueStrength, APullAddsToBendingAndAPushTakesFromIt) {
  const double bending = 3 * kWeightDensity * 4 / 0.2;
  for (const double share : {1.0, -0.5}) {
    expect_breaks_at(bending * (1 + share), 1e-3, [&](double strength) {
      GluedScene scene = cantilever(4, {2, 0.2, 0.2}, strength);
      scene.forces.push_back({.effect = Push{kUnitX * (share * bending * 0.04)}, .bodies = std::vector<BodyId>{4}});
      return scene;
    });
  }
}

TEST(GlueStrength, AShaftTwistsOffAtItsPolarModulus) {
  expect_breaks_at(2 * 100 / (kPi * 1e-3), 0.01, [](double strength) {
    GluedScene scene = beside_a_wall();
    scene.gravity = {};
    scene.glue({scene.put(Cylinder{0.1, 1}, kUnitX, rotation_between(kUnitY, kUnitX))}, strength, {0});
    scene.forces.push_back({Push{.torque = kUnitX * 100}});
    return scene;
  });
}

TEST(GlueStrength, APillarHoldsUntilItsWeightLeavesTheMiddleThird) {
  for (const double eccentricity : {0.95, 1.3}) {
    GluedScene scene(0.08);
    scene.gravity.x = kGravity * eccentricity * (0.5 / 6) / 5;
    scene.put_fixed(Plane{}, {});
    scene.glue(scene.bricks({}, {0.5, 10, 0.5}, 1, 20), 0.1 * kWeightDensity * 10, {0});
    EXPECT_EQ(scene.breaks() > 0, eccentricity > 1);
  }
}

TEST(GlueStrength, AFracturedBeamIsAboutAsStrongAsAWholeOne) {
  for (const std::uint32_t pieces : {20, 60, 150}) {
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
      SCOPED_TRACE(std::to_string(pieces) + " pieces, seed " + std::to_string(seed));
      expect_breaks_at(3 * kWeightDensity * 4 / 0.3, 0.2, [&](double strength) {
        GluedScene scene = beside_a_wall();
        scene.timing.duration = 0.04;
        scene.glue(scene.shards({}, {2, 0.3, 0.3}, pieces, seed), strength, {0});
        return scene;
      });
    }
  }
}

// Rigid bonds could share this load in any way. An elastic beam that is built in at both ends has w L^2 / 12 there.
TEST(GlueStrength, ABeamBetweenTwoWallsSharesItsLoadElastically) {
  expect_breaks_at(kWeightDensity * 16 / (2 * 0.1), 0.01, [](double strength) {
    GluedScene scene = beside_a_wall();
    scene.put_fixed(cube_of(2), kUnitX * 5);
    scene.glue(scene.bricks({}, {4, 0.1, 0.1}, 80), strength, {0, 1});
    return scene;
  });
}

TEST(GlueStrength, AFreeBeamOnTwoSupportsBreaksInTheMiddle) {
  expect_breaks_at(0.75 * kWeightDensity * 16 / 0.1, 0.01, [](double strength) {
    GluedScene scene(0.08, 0);
    scene.put_fixed(cube_of(1), {-0.499, -0.5, 0});
    scene.put_fixed(cube_of(1), {4.499, -0.5, 0});
    scene.glue(scene.bricks({}, {4, 0.1, 0.1}, 10), strength);
    return scene;
  });
}

TEST(GlueStrength, ARotorTearsInTheMiddle) {
  for (const int slices : {2, 200}) {
    expect_breaks_at(1000 * 25 * 9 / 8.0, 0.01, [&](double strength) {
      GluedScene scene(0.08);
      const std::vector<BodyId> bar = scene.bricks({}, {3, 0.3, 0.3}, slices);
      scene.set_moving(bar, {1.5, 0.15, 0.15}, {{}, kUnitZ * 5});
      scene.glue(bar, strength);
      return scene;
    });
  }
}

TEST(GlueStrength, AJointLoadsTheGlueThatItHangsFrom) {
  expect_breaks_at((8 + 100) * kGravity / 0.04, 1e-3, [](double strength) {
    GluedScene scene(0.08);
    scene.put_fixed(cube_of(1), kUnitY * 0.5);
    const BodyId hook = scene.put(cube_of(0.2), kUnitY * -0.1), weight = scene.put(Sphere{0.1}, -kUnitY);
    scene.bodies[weight].mass = 100;
    scene.join(JointType::kBall, weight, hook, kUnitY * -0.2);
    scene.glue({hook}, strength, {0});
    return scene;
  });
}

// A ball of 10 kg falls at 2 m/s on a plate of 0.04 m^2 that is glued under a ceiling, by the plate's middle.
TEST(GlueStrength, AnImpactCountsAsItsImpulseOverTenMillisecondsAtAnyStepRate) {
  for (const double rate : {120, 600, 2400}) {
    for (const double restitution : {0.0, 0.5}) {
      SCOPED_TRACE(std::to_string(rate) + " Hz, restitution " + std::to_string(restitution));
      expect_breaks_at(10 * 2 * (1 + restitution) / 0.01 / 0.04, 0.02, [&](double strength) {
        GluedScene scene(0.08, 0, restitution);
        scene.gravity = {};
        scene.solver.step_rate = rate;
        scene.bodies[scene.put_fixed(cube_of(1), kUnitY * 0.5)].collides_with = 0;
        scene.glue({scene.put(cube_of(0.2), kUnitY * -0.1)}, strength, {0});
        BodyDescription& ball = scene.bodies[scene.put(Sphere{0.05}, kUnitY * 0.1013)];
        ball.mass = 10;
        ball.velocity.y = -2;
        return scene;
      });
    }
  }
}

}  // namespace
}  // namespace kiln::testing
