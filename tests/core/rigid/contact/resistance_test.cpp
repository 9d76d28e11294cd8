// Contact patches resist rolling and spinning as their materials do, at any size.
#include <gtest/gtest.h>

#include "tests/core/support/specimens.h"

namespace kiln::testing {
namespace {

constexpr Patch kSoftPatch{.rolling_coefficient = 0.01, .compliance = 3e-7};

TestScene floor_with_patches(double duration) {
  TestScene scene(duration, 0.8);
  scene.sleep_enabled = true;
  scene.surface().patch = kSoftPatch;
  scene.add_ground();
  return scene;
}

TEST(Patches, BrakeEveryRoundBodyByTheSameShareOfItsWeight) {
  for (const double radius : {0.008, 0.11, 2.0}) {
    struct Roller {
      Primitive primitive;
      double inertia;  // over m r^2
    };
    // The capsule is 6 parts cylinder to 4 parts ball.
    for (const auto& [primitive, inertia] :
         {Roller{Sphere{radius}, 0.4}, Roller{Cylinder{radius, radius}, 0.5}, Roller{Capsule{radius, radius}, 0.46}}) {
      TestScene scene = floor_with_patches(3);
      BodyDescription& body = scene.add("body", primitive, kUnitY * radius, along_z());
      body.velocity = kUnitX * 0.1;
      body.angular_velocity = kUnitZ * (-0.1 / radius);
      const BodySample end = scene.bake().last("body");
      const double braking = kSoftPatch.rolling_coefficient * kGravity / (1 + inertia);
      EXPECT_NEAR(end.pose.position.x / (0.1 * 0.1 / (2 * braking)), 1, 0.01) << radius << ' ' << inertia;
      EXPECT_TRUE(end.asleep) << radius << ' ' << inertia;
    }
  }
}

TEST(Patches, SlowASpinByHertzsLaw) {
  for (const double radius : {0.008, 0.11, 2.0}) {
    for (const double density : {100, 8000}) {
      TestScene scene = floor_with_patches(0.2);
      scene.materials[0].density = density;
      scene.add("ball", Sphere{radius}, kUnitY * radius).angular_velocity = kUnitY * 100;
      const std::vector<BodySample> track = scene.bake().track("ball");
      const double weight = density * 4 / 3 * kPi * radius * radius * radius * kGravity;
      const double patch = math::cbrt(0.75 * weight * radius * kSoftPatch.compliance);
      const double slowing = 3 * kPi / 16 * 0.8 * patch * kGravity / (0.4 * radius * radius);
      EXPECT_NEAR((track[1].angular_velocity.y - track[5].angular_velocity.y) / 0.16 / slowing, 1, 1e-3) << radius;
    }
  }
}

TEST(Patches, HoldABallOnlyOnASlopeUnderTheCoefficient) {
  for (const double share : {0.9, 1.1}) {
    TestScene scene = floor_with_patches(2);
    scene.gravity.x = share * kSoftPatch.rolling_coefficient * kGravity;
    scene.add("ball", Sphere{0.1}, kUnitY * 0.1);
    EXPECT_EQ(scene.bake().drift() > 1e-5, share > 1);
  }
}

// The facets take energy too, so it is the loss beyond theirs that is measured.
TEST(Patches, BrakeAFacetedRoller) {
  const auto speed_after_rolling = [](const Patch& patch) {
    TestScene scene = floor_with_patches(0.4);
    scene.surface().patch = patch;
    BodyDescription& drum = scene.add("drum", prism_of(200, 0.5, 0.5), kUnitY * 0.5, along_z());
    drum.velocity = kUnitX * 0.5;
    drum.angular_velocity = -kUnitZ;
    return scene.bake().last("drum").velocity.x;
  };
  const double braking = kSoftPatch.rolling_coefficient * kGravity / 1.5;
  EXPECT_NEAR((speed_after_rolling({}) - speed_after_rolling(kSoftPatch)) / (0.4 * braking), 1, 0.15);
}

TEST(Patches, ChangeNothingForBoxes) {
  TestScene scene(1.5);
  scene.add_rain(2, 2, {cube_of(0.5)});
  const Baked plain = scene.bake();
  scene.surface().patch = kSoftPatch;
  const Baked soft = scene.bake();
  for (std::size_t i = 0; i < plain.frames.back().bodies.size(); ++i)
    EXPECT_EQ(plain.frames.back().bodies[i].pose, soft.frames.back().bodies[i].pose);
}

TEST(Patches, LetACylinderTipWhereItShould) {
  for (const double share : {0.995, 1.005}) {
    TestScene scene = floor_with_patches(3);
    scene.gravity.x = share * 0.2 * kGravity;
    scene.add("tin", Cylinder{0.1, 0.5}, kUnitY * 0.5, about_axis(kUnitY, 0.2));
    EXPECT_EQ(scene.bake().drift() > 1e-3, share > 1);
  }
}

TEST(Patches, GiveWayToTheLengthsOfEitherMaterial) {
  TestScene scene = floor_with_patches(1);
  scene.materials.push_back({.name = "ideal", .surface = {.patch = {.sets_rolling = false, .sets_spinning = false}}});
  BodyDescription& ball = scene.add("ball", Sphere{0.1}, kUnitY * 0.1);
  ball.material = 1;
  ball.velocity = kUnitX * 0.1;
  ball.angular_velocity = {0, 2, -1};
  EXPECT_LT(length(scene.bake().last("ball").angular_velocity - Vec3{0, 2, -1}), 1e-5);
}

// The block stands on one tip, and a plank lies on the other.
TEST(Patches, StopAWedgedBlockUnlessItsMaterialForbidsIt) {
  for (const bool sleep_enabled : {false, true}) {
    for (const bool grips : {false, true}) {
      TestScene scene(4, 0.8);
      scene.surface().patch.sets_spinning = grips;
      scene.sleep_enabled = sleep_enabled;
      scene.add_ground();
      for (int i = 0; i < 8; ++i) scene.add("slab" + std::to_string(i), box_of(0.4, 0.05, 1), {0, 0.025 + 0.05 * i, 0});
      scene.add("plank", box_of(1.4, 0.1, 1), {0.5, 0.45, 0});
      const Hull top = hull_of({{0, 0.2, 0}, {0, -0.2, 0}, {0.1, 0, 0}, {-0.1, 0, 0}, {0, 0, 0.1}, {0, 0, -0.1}});
      scene.add("top", top, {1, 0.2, 0}).angular_velocity = kUnitY * 5;
      const BodySample end = scene.bake().last("top");
      EXPECT_NEAR(end.angular_velocity.y, grips ? 0 : 5, 1e-3) << grips;
      EXPECT_EQ(end.asleep, sleep_enabled && grips) << grips;
    }
  }
}

}  // namespace
}  // namespace kiln::testing
