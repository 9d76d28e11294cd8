// A drive that is blocked gives way, and one that is not has its way.
#include "tests/core/rigid/joints/jointed_scene.h"

namespace kiln::testing {
namespace {

class Drives : public ::testing::TestWithParam<Quality> {
 protected:
  static JointedScene scene_of(double duration, double friction = 0.5, double restitution = 0) {
    JointedScene scene(duration, friction, restitution);
    scene.solver.quality = GetParam();
    return scene;
  }

  // Of a body that is held still, in metres: the overlap that the quality allows a few bodies of 0.2 m.
  static double tolerance() { return GetParam() == Quality::kDraft ? 4e-3 : 2e-4; }
};

// A body that goes from one place to another in `seconds`, and back in as many.
BodyId add_keyed(JointedScene& scene, const std::string& name, const Box& box, const Vec3& from, const Vec3& to,
                 double seconds, const Quat& rotation = {}) {
  BodyDescription& body = scene.add(name, box, from, rotation);
  body.type = BodyType::kKinematic;
  body.keys = {{0, {from, rotation}}, {seconds, {to, rotation}}, {2 * seconds, {from, rotation}}};
  return static_cast<BodyId>(scene.bodies.size() - 1);
}

void add_tiles(JointedScene& scene, int count) {
  for (int i = 0; i < count; ++i)
    scene.add("tile" + std::to_string(i), box_of(0.2, 0.05, 0.2), {0.01 * (i % 4), 0.05 * (i + 0.5), 0});
}

double farthest_move(const Baked& baked, const std::string& name) {
  const Vec3 start = baked.track(name)[0].pose.position;
  return worst(baked, name, [&](const BodySample& s, double) { return length(s.pose.position - start); });
}

// A door of 1 m on a hinge about y, and a post that stops it at kPostAngle.
const double kPostAngle = math::atan2(0.5, 0.7) - math::asin(0.02 / std::sqrt(0.74));

BodyId add_door(JointedScene& scene, const Freedom& freedom) {
  scene.add_fixed("post", box_of(0.2, 2, 0.2), {0.6, 0, -0.6});
  const BodyId door = scene.body("door", box_of(1, 2, 0.04), {0.5, 0, 0}, 80);
  scene.join(JointType::kHinge, door, kWorld, {}, kUnitY, {freedom});
  return door;
}

void expect_stalls_at(const Baked& baked, double angle, double tolerance) {
  const auto beyond = [&](const BodySample& s, double) { return std::max(0.0, angle_about(kUnitY, s) - angle); };
  const auto off_hinge = [](const BodySample& s, double) {
    return length(s.pose.position - rotate(s.pose.rotation, kUnitX * 0.5));
  };
  EXPECT_LT(worst(baked, "door", beyond), tolerance);
  EXPECT_LT(worst(baked, "door", off_hinge), tolerance);
  EXPECT_NEAR(angle_about(kUnitY, baked.last("door")), angle, tolerance);
  EXPECT_TRUE(baked.warns("stalled"));
}

TEST_P(Drives, APressLeavesAStackOfAnyHeightWhereItIs) {
  for (const auto& [count, restitution] : {std::pair(1, 0.0), {4, 0.0}, {4, 0.5}, {40, 0.0}}) {
    JointedScene scene = scene_of(0.6, 0.5, restitution);
    scene.add_ground();
    add_tiles(scene, count);
    const double top = 0.05 * count + 0.25;
    add_keyed(scene, "press", box_of(4, 0.5, 4), kUnitY * (top + 0.01), kUnitY * (top - (count > 1 ? 0.07 : 0.02)),
              0.3);
    const Baked baked = scene.bake();
    EXPECT_TRUE(baked.warns("crushed")) << count;
    for (int i = 0; i < count; ++i) ASSERT_LT(farthest_move(baked, "tile" + std::to_string(i)), tolerance()) << count;
  }
}

TEST_P(Drives, TwoJawsLeaveWhatIsBetweenThem) {
  JointedScene scene = scene_of(0.6);
  scene.add_ground();
  scene.add("ball", Sphere{0.1}, {-0.1, 0.1, 0});
  scene.add("cube", cube_of(0.2), {0.1, 0.1, 0});
  add_keyed(scene, "left", box_of(0.5, 1, 1), {-0.45, 0.51, 0}, {-0.4, 0.51, 0}, 0.3);
  add_keyed(scene, "right", box_of(0.5, 1, 1), {0.45, 0.51, 0}, {0.4, 0.51, 0}, 0.3);
  const Baked baked = scene.bake();
  EXPECT_LT(farthest_move(baked, "ball"), tolerance());
  EXPECT_LT(farthest_move(baked, "cube"), tolerance());
}

TEST_P(Drives, ASlipperyBallIsSqueezedOutAtTheSpeedOfTheWedge) {
  JointedScene scene = scene_of(0.4, 0);
  scene.add_ground();
  scene.add("ball", Sphere{0.1}, kUnitY * 0.1);
  add_keyed(scene, "press", box_of(4, 0.5, 4), kUnitY * 0.46, kUnitY * 0.42, 0.4, about_axis(kUnitZ, 0.1));
  const Baked baked = scene.bake();
  // A solve may leave 1% of the fastest speed at draft and 0.1% at film, and the wedge makes that ten times as much.
  EXPECT_NEAR(baked.last("ball").velocity.x, 0.1 / math::tan(0.1), GetParam() == Quality::kDraft ? 0.1 : 0.01);
  EXPECT_FALSE(baked.warns("crushed"));
}

TEST_P(Drives, ALiftRaisesTenTonnesOnAKilogram) {
  JointedScene scene = scene_of(0.4);
  add_keyed(scene, "lift", box_of(3, 0.2, 3), kUnitY * 0.1, kUnitY * 1.1, 1);
  scene.body("pad", box_of(0.2, 0.1, 0.2), kUnitY * 0.25, 1);
  scene.body("load", cube_of(1), kUnitY * 0.8, 1e4);
  const Baked baked = scene.bake();
  EXPECT_NEAR(baked.last("load").pose.position.y, 1.2, tolerance());
  EXPECT_TRUE(baked.report.warnings.empty());
}

TEST_P(Drives, ARamPushesOnOnceItsWayIsClear) {
  JointedScene scene = scene_of(1.2);
  scene.add_ground();
  scene.add_fixed("gate", box_of(0.2, 1, 1), {0.2, 0.5, 0}).vanish_time = 0.2;
  scene.add("crate", cube_of(0.2), kUnitY * 0.1);
  add_keyed(scene, "ram", box_of(0.5, 1, 1), {-0.35, 0.51, 0}, {-0.23, 0.51, 0}, 1.2);
  const Baked baked = scene.bake();
  EXPECT_TRUE(baked.warns("crushed"));
  EXPECT_NEAR(baked.last("crate").pose.position.x, 0.12, tolerance());
}

TEST_P(Drives, AMotorOfAnyStrengthStallsAtAPost) {
  const Freedom servo{.motor = MotorDescription{.has_target = true, .keys = {{0, 0}, {0.5, 1.4}}}};
  for (const Freedom& freedom : {driven_at(1), driven_at(8), driven_at(1, 1e12), servo}) {
    JointedScene scene = scene_of(1, 0.5, 0.3);
    add_door(scene, freedom);
    expect_stalls_at(scene.bake(), kPostAngle, tolerance());
  }
}

TEST_P(Drives, AMotorStallsAtItsJointsLimit) {
  JointedScene scene = scene_of(1);
  Freedom freedom = driven_at(1);
  freedom.low = -0.1;
  freedom.high = 0.4;
  add_door(scene, freedom);
  expect_stalls_at(scene.bake(), 0.4, tolerance());
}

TEST_P(Drives, AMotorStallsThroughItsGears) {
  JointedScene scene = scene_of(1);
  const BodyId door = add_door(scene, {}), pinion = scene.body("pinion", Sphere{0.05}, -kUnitX, 0.5);
  scene.join(JointType::kHinge, pinion, kWorld, -kUnitX, kUnitY, {driven_at(-20)});
  JointDescription& gear = scene.join(JointType::kGear, pinion, door, -kUnitX, kUnitY);
  gear.second_axis = kUnitY;
  gear.ratio = -20;
  expect_stalls_at(scene.bake(), kPostAngle, tolerance());
}

TEST_P(Drives, AStalledServoFollowsItsTargetAgainOnceItCan) {
  JointedScene scene = scene_of(2);
  add_door(scene, {.motor = MotorDescription{.has_target = true, .keys = {{0, 0}, {0.4, 1}, {2, -1}}}});
  const Baked baked = scene.bake();
  EXPECT_NEAR(angle_about(kUnitY, baked.last("door")), -1, 1e-4);
  EXPECT_LT(worst(baked, "door", [](const BodySample& s, double) { return length(s.angular_velocity); }), 2.6);
}

TEST_P(Drives, AKeyedHookLeavesItsLoadAtAWallAndTakesItUpAgain) {
  JointedScene scene = scene_of(1.2);
  scene.add_ground();
  scene.add_fixed("wall", box_of(0.1, 1, 2), {0.35, 0.5, 0});
  const BodyId load = scene.body("load", cube_of(0.4), kUnitY * 0.2, 60);
  const BodyId trailer = scene.body("trailer", cube_of(0.4), {-0.5, 0.2, 0}, 60);
  const BodyId hook = add_keyed(scene, "hook", cube_of(0.05), {1, 0.2, 0}, {1.4, 0.2, 0}, 0.5);
  scene.join(JointType::kFixed, load, hook, {1, 0.2, 0});
  scene.join(JointType::kBall, trailer, load, {-0.25, 0.2, 0});
  const Baked baked = scene.bake();
  EXPECT_NEAR(farthest_move(baked, "load"), 0.1, tolerance());
  EXPECT_NEAR(farthest_move(baked, "trailer"), 0.1, tolerance());
  EXPECT_NEAR(baked.last("load").pose.position.x, 0, tolerance());
  EXPECT_TRUE(baked.warns("stalled"));
}

// Two links are pulled straight, exactly at the end of a step or within one.
TEST_P(Drives, ALinkageThatIsPulledStraightStaysWhole) {
  for (const bool is_motored : {false, true}) {
    for (const double speed : {0.2, 0.237}) {
      JointedScene scene = scene_of(1.2);
      const Vec3 knee{0.2, -0.15, 0}, end{0.4, 0, 0};
      const BodyId inner = scene.bar("inner", {}, knee), outer = scene.bar("outer", knee, end);
      const BodyId puller = is_motored ? scene.body("puller", cube_of(0.05), end, 1)
                                       : add_keyed(scene, "puller", cube_of(0.05), end, end + kUnitX * (2 * speed), 2);
      scene.join(JointType::kBall, inner, kWorld, {});
      scene.join(JointType::kBall, outer, inner, knee);
      scene.join(JointType::kBall, outer, puller, end);
      if (is_motored) scene.join(JointType::kSlider, puller, kWorld, end, kUnitX, {driven_at(speed)});
      const Baked baked = scene.bake();
      const auto stretch = [](const BodySample& s, double) { return length(s.pose.position) - 0.125; };
      EXPECT_LT(worst(baked, "inner", stretch), tolerance());
      EXPECT_LT(worst(baked, "inner", [](const BodySample& s, double) { return length(s.velocity); }), 25 * speed);
      EXPECT_TRUE(baked.warns("stalled"));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Qualities, Drives, ::testing::Values(Quality::kDraft, Quality::kFilm));

}  // namespace
}  // namespace kiln::testing
