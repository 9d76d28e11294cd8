// Nothing passes through anything, however thin or fast.
#include <gtest/gtest.h>

#include "tests/core/support/specimens.h"

namespace kiln::testing {
namespace {

constexpr int kThrows = 48;

// A body of 4 cm that flies toward x = 0 from the left, at 10 to 1,000 m/s.
struct Throw : TestScene {
  RandomStream random;
  double speed;

  explicit Throw(int index)
      : TestScene(0.08, index % 3 * 0.4, index % 5 * 0.2),
        random(11, index),
        speed(math::pow(10, random.between(1, 3))) {
    gravity = {};
    timing.fps = {100, 1};
    const std::vector<Specimen> all = specimens(0.02);
    BodyDescription& shot =
        add("shot", all[index % all.size()].shape, {-random.between(0.2, 0.5), 0, 0}, any_rotation(random));
    shot.velocity = (kUnitX + any_point(random) * 0.3) * speed;
    shot.angular_velocity = any_point(random) * 200;
  }
};

void expect_kept_behind(const TestScene& scene, const std::string& wall, int index) {
  const Baked baked = scene.bake();
  for (const Frame& frame : baked.frames) {
    const Vec3 local = to_local(frame.bodies[baked.id_of(wall)].pose, frame.bodies[baked.id_of("shot")].pose.position);
    ASSERT_LT(local.x, 0) << "throw " << index << " at " << frame.when.time << " s";
  }
  const Overlap overlap = deepest_overlap(baked);
  EXPECT_LT(overlap.share, 4e-4) << "throw " << index << ": " << overlap.where;
}

TEST(Tunnelling, AMillimetreWallStopsEveryThrow) {
  for (int index = 0; index < kThrows; ++index) {
    Throw scene(index);
    scene.add_fixed("wall", box_of(0.001, 200, 200), {});
    expect_kept_behind(scene, "wall", index);
  }
}

TEST(Tunnelling, AWallOfTrianglesStopsEveryThrowFromEitherSide) {
  for (int index = 0; index < kThrows; ++index) {
    Throw scene(index);
    scene.add("wall", shape_of(grid_floor(20, 10), index / 8 % 2 == 0 ? along_x() : conjugate(along_x())), {}).type =
        BodyType::kStatic;
    expect_kept_behind(scene, "wall", index);
  }
}

TEST(Tunnelling, AFreePlateThatFliesTheOtherWayStopsEveryThrow) {
  for (int index = 0; index < kThrows; ++index) {
    Throw scene(index);
    scene.add("plate", box_of(0.002, 200, 200), {}).velocity = -kUnitX * scene.speed;
    expect_kept_behind(scene, "plate", index);
  }
}

TEST(Tunnelling, AKeyedPaddleSweepsUpWhatLiesInItsWay) {
  for (int index = 0; index < kThrows; ++index) {
    Throw scene(index);
    scene.bodies[0].velocity = {};
    BodyDescription& paddle = scene.add("paddle", box_of(0.001, 200, 200), {});
    paddle.type = BodyType::kKinematic;
    paddle.keys = {{0.0103, {}}, {1.0103, {-kUnitX * scene.speed, {}}}};
    expect_kept_behind(scene, "paddle", index);
  }
}

TEST(Tunnelling, ASwingWithinOneStepIsNotMissed) {
  TestScene scene(0.04);
  scene.gravity = {};
  scene.add("ball", Sphere{0.02}, {0.1, 0, 0});
  BodyDescription& paddle = scene.add("paddle", box_of(0.01, 1, 1), {});
  paddle.type = BodyType::kKinematic;
  paddle.keys = {{0.0102, {}}, {0.0107, {{0.2, 0, 0}, {}}}, {0.0112, {}}};
  EXPECT_NEAR(scene.bake().last("ball").velocity.x, 400, 1e-3);
}

TEST(Tunnelling, AFastBladeStrikesABallAtTheSpeedOfThePointThatHitsIt) {
  for (const double turn_rate : {30.0, 300.0, 1500.0}) {
    for (const bool keyed : {true, false}) {
      TestScene scene(0.08, 0, 1);
      scene.gravity = {};
      scene.add("ball", Sphere{0.01}, {0, 0, -0.4}).mass = 1e-6;
      BodyDescription& blade = scene.add("blade", box_of(1, 0.1, 0.002), {});
      blade.angular_velocity = kUnitY * turn_rate;
      blade.type = keyed ? BodyType::kKinematic : BodyType::kDynamic;
      for (int k = 0; keyed && k < 130; ++k) blade.keys.push_back({k / turn_rate, {{}, about_axis(kUnitY, k)}});
      EXPECT_NEAR(length(scene.bake().last("ball").velocity) / (2 * 0.4 * turn_rate), 1, 2e-3)
          << turn_rate << (keyed ? " keyed" : " free");
    }
  }
}

TEST(Tunnelling, ABallThatIsKnockedTowardAWallWithinAStepMeetsIt) {
  for (int index = 0; index < kThrows; ++index) {
    Throw scene(index);
    scene.bodies[0].pose.position = {-scene.random.between(0.05, 0.1), 0, 0};
    scene.bodies[0].velocity = scene.bodies[0].angular_velocity = {};
    scene.add("cue", Sphere{0.02}, {-0.3, 0.005, 0}).velocity = kUnitX * scene.speed;
    scene.add_fixed("wall", box_of(0.001, 200, 200), {});
    expect_kept_behind(scene, "wall", index);
  }
}

TEST(Tunnelling, ANearMissChangesNothing) {
  for (const Specimen& specimen : specimens(0.02)) {
    TestScene scene(0.04, 0.5, 0.5);
    scene.gravity = {};
    scene.add("shot", specimen.shape, {-1, 0.0201, 0}).velocity = {300, 0, 0};
    scene.add_fixed("post", cube_of(0.2), {0, -0.1, 0});
    EXPECT_LT(length(scene.bake().last("shot").velocity - Vec3{300, 0, 0}), 1e-9) << specimen.name;
  }
}

}  // namespace
}  // namespace kiln::testing
