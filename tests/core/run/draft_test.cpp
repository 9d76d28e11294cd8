// Draft quality blends the frames that fall between steps.
#include <gtest/gtest.h>

#include "tests/core/support/specimens.h"

namespace kiln::testing {
namespace {

TestScene draft_scene(double duration) {
  TestScene scene(duration);
  scene.solver.quality = Quality::kDraft;
  scene.timing.fps = {250, 1};  // two or three frames in each step
  return scene;
}

TEST(Draft, FreeFlightIsExactBetweenStepsEvenPastHalfATurnAStep) {
  TestScene scene = draft_scene(0.3);
  BodyDescription& ball = scene.add("ball", Sphere{0.1}, {});
  ball.velocity = {3, 4, 0};
  ball.angular_velocity = {0, 0, 900};
  const Baked baked = scene.bake();
  for (std::size_t f = 0; f < baked.frames.size(); ++f) {
    const double t = baked.time(f);
    const BodySample& sample = baked.frames[f].bodies[0];
    EXPECT_LT(length(sample.pose.position - Vec3{3 * t, 4 * t - kGravity * t * t / 2, 0}), 1e-12);
    EXPECT_NEAR(sample.velocity.y, 4 - kGravity * t, 1e-12);
    EXPECT_NEAR(std::abs(dot(sample.pose.rotation, about_axis(kUnitZ, 900 * t))), 1, 1e-12);
  }
}

TEST(Draft, ALandingNeverDipsBetweenStepsAndEndsAtRest) {
  TestScene scene = draft_scene(0.5);
  scene.add_ground();
  scene.add("crate", cube_of(0.5), {0, 2, 0}).velocity = {0, -20, 0};
  const Baked baked = scene.bake();
  for (const BodySample& sample : baked.track("crate")) EXPECT_GT(sample.pose.position.y, 0.25 - 1e-6);
  EXPECT_LT(length(baked.last("crate").velocity), 1e-4);
}

TEST(Draft, ASleeperShowsAwakeAsSoonAsItMoves) {
  TestScene scene = draft_scene(0.3);
  scene.sleep_enabled = true;
  scene.add_ground();
  scene.add("crate", cube_of(0.5), {0, 0.25, 0}).asleep = true;
  scene.add("ball", Sphere{0.2}, {-1, 0.3, 0}).velocity = {9, 0, 0};
  const std::vector<BodySample> track = scene.bake().track("crate");
  for (const BodySample& sample : track) EXPECT_TRUE(!sample.asleep || sample.pose == track[0].pose);
  EXPECT_GT(track.back().pose.position.x, 0.05);
}

TEST(Draft, FramesShowOneBodyWakeAndSleepAmongManySleepers) {
  const auto track_among = [](int sleepers) {
    TestScene scene = draft_scene(1);
    scene.sleep_enabled = true;
    scene.add_ground();
    for (int i = 0; i < sleepers; ++i) scene.add(std::to_string(i), cube_of(0.5), {2.0 + i, 0.25, 0}).asleep = true;
    BodyDescription& crate = scene.add("55 crate", cube_of(0.5), {0, 0.4, 0});
    crate.asleep = true;
    crate.wake_time = 0.1;
    return scene.bake().track("55 crate");
  };
  const std::vector<BodySample> alone = track_among(0);
  EXPECT_TRUE(alone[10].asleep && !alone[40].asleep && alone.back().asleep);
  EXPECT_NEAR(alone.back().pose.position.y, 0.25, 1e-3);
  EXPECT_EQ(track_among(200), alone);
}

TEST(Draft, RocksOnRoughGroundKeepToItsOverlapAndSleep) {
  TestScene scene(12, 0.6);
  scene.solver.quality = Quality::kDraft;
  scene.timing.fps = {30, 1};
  scene.sleep_enabled = true;
  scene.add_fixed("ground", terrain_of(24, 0.4, 0.05, 1), {});
  RandomStream random(5);
  for (int i = 0; i < 27; ++i) {
    const Vec3 place{i % 3 - 1.0, 3 + 0.8 * std::floor(i / 9.0), i / 3 % 3 - 1.0};
    scene.add("rock" + std::to_string(i), rock_of(0.3, i), place, any_rotation(random));
  }
  const Baked baked = scene.bake();
  EXPECT_LT(deepest_overlap(baked).share, 0.01) << deepest_overlap(baked).where;
  EXPECT_EQ(baked.report.awake_at_end, 0);
}

TEST(Draft, ACornerThatHasSunkIntoARidgeComesOut) {
  const TriangleMesh roof{{{0, 0, -1}, {0, 0, 1}, {1, -0.02, 0}, {-1, -0.02, 0}}, {{0, 1, 2}, {1, 0, 3}}};
  for (const double width : {0.02, 0.05, 0.2, 0.4}) {
    TestScene scene(0.56, 1);
    scene.solver.quality = Quality::kDraft;
    scene.add_fixed("roof", Mesh{std::make_shared<const TriangleMesh>(roof)}, {});
    const Hull spike = hull_of({{}, {width, 0.5, 0.2}, {-width, 0.5, 0.2}, {width, 0.5, -0.2}, {-width, 0.5, -0.2}});
    scene.add("spike", spike, {0, -0.02, 0});
    EXPECT_GT(scene.bake().last("spike").pose.position.y, -2e-3) << width;
  }
}

TEST(Draft, NeedlesCoinsAndCardsStayAboveASoup) {
  const std::vector<Primitive> thin{box_of(0.3, 0.002, 0.002), box_of(0.1, 0.001, 0.1), Cylinder{0.012, 0.001},
                                    Capsule{0.001, 0.05}};
  for (int index = 0; index < 32; ++index) {
    TestScene scene(0.6);
    scene.solver.quality = Quality::kDraft;
    scene.add_fixed("floor", grid_floor(30, 1), {});
    RandomStream random(7, index);
    BodyDescription& body = scene.add("thin", thin[index % thin.size()], {0, 0.5, 0}, any_rotation(random));
    body.velocity = any_point(random) * 2 - kUnitY * random.between(2, 20);
    body.angular_velocity = any_point(random) * 40;
    for (const BodySample& sample : scene.bake().track("thin")) ASSERT_GT(sample.pose.position.y, 0) << index;
  }
}

TEST(Draft, ARingThatFallsFlatStaysAboveASoup) {
  for (const double spin : {20.0, 60.0, 200.0}) {
    TestScene scene(0.2);
    scene.solver.quality = Quality::kDraft;
    scene.add_fixed("floor", grid_floor(4, 1), {});
    BodyDescription& ring = scene.add("ring", ring_of(0.03, 0.002), {0.3, 0.012, 0.2}, about_axis(kUnitZ, 0.33));
    ring.velocity = -kUnitY * (0.03 * spin);
    ring.angular_velocity = -kUnitZ * spin;
    for (const BodySample& sample : scene.bake().track("ring")) ASSERT_GT(sample.pose.position.y, 1.5e-3) << spin;
  }
}

TEST(Draft, AHeavyLoadAndATowerStand) {
  TestScene scene(3);
  scene.solver.quality = Quality::kDraft;
  scene.add_ground();
  scene.add("light", cube_of(0.01), {0, 0.005, 0});
  scene.add("heavy", box_of(0.01, 0.01, 0.01), {0, 0.015, 0}).mass = 10;
  for (int i = 0; i < 20; ++i) scene.add("cube" + std::to_string(i), cube_of(0.5), {3, 0.25 + 0.5 * i, 0});
  EXPECT_LT(scene.bake().drift(), 1e-4);
}

}  // namespace
}  // namespace kiln::testing
