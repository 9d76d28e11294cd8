// Deformables that push or pull on bodies which something else holds.
#include <gmock/gmock.h>

#include "tests/core/deformable/soft_scene.h"

namespace kiln::testing {
namespace {

TEST(SoftBodies, LandOnALightBoardAsOnTheFloor) {
  const auto drop = [](bool is_fixed, double step_rate) {
    SoftScene scene(4);
    scene.solver.step_rate = step_rate;
    scene.sleep_enabled = true;
    scene.add_ground();
    for (const auto& [name, height] : {std::pair("lower", 0.01), {"upper", 0.03}}) {
      const Primitive board = box_of(0.4, 0.02, 0.4);
      (is_fixed ? scene.add_fixed(name, board, {0, height, 0}) : scene.add(name, board, {0, height, 0})).mass = 0.05;
    }
    scene.add_deformable(soft_box({-0.1, 0.2, -0.1}, splat(0.2), {2, 2, 2}, 2e5)).damping_time = 0.01;
    return scene.bake();
  };
  for (const double step_rate : {120, 550, 600, 650}) {
    SCOPED_TRACE(step_rate);
    const Baked loose = drop(false, step_rate), fixed = drop(true, step_rate);
    for (std::size_t f = 0; f < loose.frames.size(); ++f) {
      const Frame& frame = loose.frames[f];
      ASSERT_NEAR(mean_of(frame.deformables[0].points).y, mean_of(fixed.frames[f].deformables[0].points).y, 2e-3) << f;
      ASSERT_LT(length(frame.bodies[loose.id_of("upper")].pose.position - Vec3{0, 0.03, 0}), 1e-3) << f;
    }
    EXPECT_EQ(loose.frames.back().metrics.awake_bodies, 0U);
    EXPECT_EQ(warnings_of(loose), "");
  }
}

TEST(Ropes, HoldALightHookThatIsJointedToAHeavyLoad) {
  SoftScene scene(2);
  scene.solver.step_rate = 600;
  scene.add("hook", Sphere{0.02}, {0.6, -0.8, 0}).mass = 0.05;
  scene.add("load", Sphere{0.05}, {0.72, -0.96, 0}).mass = 20;
  scene.joints.push_back({.name = "shackle", .type = JointType::kBall, .a = 0, .b = 1, .anchor = {0.612, -0.816, 0}});
  scene.add_deformable(rope_between({}, {0.6, -0.8, 0}, 10)).pins = {{{0}}, {{10}, 0}};
  const Baked baked = scene.bake();
  for (const Frame& frame : baked.frames) ASSERT_NEAR(length(frame.bodies[1].pose.position), 1.2, 0.003);
  EXPECT_NEAR(baked.energy(50), baked.energy(0), 0.01 * 20 * kGravity * 0.24);
  EXPECT_EQ(warnings_of(baked), "");
}

TEST(Ropes, DragACrateAgainstItsFriction) {
  SoftScene scene(2);
  scene.add_ground();
  scene.add("crate", box_of(0.4, 0.1, 0.4), {0, 0.05, 0}).mass = 10;
  DeformableDescription& rope = scene.add_deformable(rope_between({0.2, 0.05, 0}, {1.2, 0.05, 0}, 10));
  rope.pins = {{{0}, 0}, {.points = {10}, .keys = {{0, {}}, {2, {{1, 0, 0}}}}}};
  const Baked baked = scene.bake();
  for (std::size_t f = 20; f < 50; ++f) {
    ASSERT_NEAR(baked.frames[f].bodies[0].velocity.x, 0.5, 0.01) << f;
    ASSERT_NEAR(baked.frames[f].bodies[0].pose.position.y, 0.05, 1e-4) << f;
  }
  EXPECT_EQ(warnings_of(baked), "");
}

TEST(Ropes, ThatKeysPullTooLongSaySo) {
  SoftScene scene(0.2);
  DeformableDescription& rope = scene.add_deformable(rope_between({}, kUnitX, 10));
  rope.pins = {{{0}}, {.points = {10}, .keys = {{0, {}}, {1, {{0.5, 0, 0}}}}}};
  EXPECT_THAT(warnings_of(scene.bake()), ::testing::HasSubstr("cannot stretch, but is pulled"));
}

// A rope is factorised, and a shell's gas is added to those factors.
TEST(Ropes, LieOnAShellWithoutWarnings) {
  SoftScene scene(1);
  scene.add_ground();
  scene.add_deformable(rope_between({-0.3, 0.45, 0}, {0.3, 0.45, 0}, 12));
  scene.add_deformable(shell_ball({0, 0.21, 0}, 0.2, 2000));
  const Baked baked = scene.bake();
  EXPECT_NEAR(baked.frames.back().deformables[0].points[6].y, 0.4, 0.02);
  EXPECT_NEAR(bounds_around(baked.frames.back().deformables[1].points).size().y, 0.4, 0.02);
  EXPECT_EQ(warnings_of(baked), "");
}

TEST(Hammock, CarriesAHeavyCrateOnALightPallet) {
  SoftScene scene(5);
  scene.add("crate", cube_of(0.2), {0.5, 0.122, 0.5}).mass = 10;
  scene.add("pallet", box_of(0.3, 0.02, 0.3), {0.5, 0.012, 0.5}).mass = 0.1;
  DeformableDescription& cloth = scene.add_deformable(cloth_grid({}, kUnitX, kUnitZ, 10, 10));
  cloth.pins = {pin_where(cloth, [](const Vec3& p) { return std::min(p.x, p.z) == 0 || std::max(p.x, p.z) == 1; })};
  cloth.damping_time = 0.03;
  const Baked baked = scene.bake();
  for (const Frame& frame : baked.frames)
    ASSERT_NEAR(length(frame.bodies[0].pose.position - frame.bodies[1].pose.position), 0.11, 5e-4);
  EXPECT_NEAR(baked.frames.back().deformables[0].pin_force.y, -10.3 * kGravity, 0.01 * 10.3 * kGravity);
}

// The body's own step has already bounced it off the floor when the cloth pushes it too.
TEST(Cloth, OnTheFloorAddsNothingToABounce) {
  for (const double height : {0.2, 0.23, 0.27, 0.31, 0.36}) {
    SoftScene scene(0.48, 0);
    scene.materials[0].surface.restitution = 1;
    scene.solver.step_rate = 600;
    scene.add_ground();
    scene.add("ball", Sphere{0.05}, {0, height, 0}).mass = 0.1;
    scene.add_deformable(cloth_grid({-0.1, 0.002, -0.1}, kUnitX * 0.2, kUnitZ * 0.2, 4, 4));
    const Baked baked = scene.bake();
    const double lift = 0.1 * kGravity * 0.002;  // from the floor to the top of the cloth
    for (std::size_t f = 1; f < baked.frames.size(); ++f)
      ASSERT_LT(baked.energy(f), baked.energy(0) + lift) << height << " m, frame " << f;
  }
}

TEST(SoftBodies, ThatAreStiffAndTumbleGainNoEnergyAtDraft) {
  for (const double spin : {4, 6, 8, 10, 12}) {
    SoftScene scene(1.5, 0);
    scene.solver.quality = Quality::kDraft;
    scene.add_ground();
    DeformableDescription& block = scene.add_deformable(soft_box({0, 0.3, 0}, {0.15, 0.3, 0.2}, {2, 3, 2}, 5e7));
    block.angular_velocity = {spin, 1, spin / 2};
    block.damping_time = 0.01;
    const Baked baked = scene.bake();
    for (std::size_t f = 1; f < baked.frames.size(); ++f)
      ASSERT_LT(baked.energy(f), baked.energy(f - 1) + 1e-3 * baked.energy(0)) << spin << " rad/s, frame " << f;
  }
}

TEST(Cloth, ThatIsCrushedBeyondSolvingThrowsNothing) {
  std::string warnings;
  for (const double speed : {20, 40, 80, 160, 320, 640}) {
    SoftScene scene(0.08, 1);
    scene.solver.step_rate = 120;
    scene.add_ground();
    BodyDescription& hammer = scene.add("hammer", Sphere{0.2}, {0.03, 0.6, 0.02});
    hammer.mass = 500;
    hammer.velocity = {speed / 4, -speed, 0};
    scene.add("plate", box_of(0.3, 0.05, 0.3), {0.1, 0.1, 0}).mass = 0.5;
    scene.add_deformable(cloth_grid({-0.1, 0.15, -0.1}, Vec3{0.3, 0.2, 0}, kUnitZ * 0.3, 4, 4));
    const Baked baked = scene.bake();
    warnings += warnings_of(baked);
    for (std::size_t f = 1; f < baked.frames.size(); ++f)
      ASSERT_LT(baked.energy(f), 1.001 * baked.energy(f - 1)) << speed << " m/s, frame " << f;
  }
  EXPECT_THAT(warnings, ::testing::HasSubstr("was not solved"));
}

}  // namespace
}  // namespace kiln::testing
