// Sleep takes no energy: what nothing slows goes on, however slow it is.
#include <gtest/gtest.h>

#include "core/run/settle/settle.h"
#include "tests/core/support/specimens.h"

namespace kiln::testing {
namespace {

void expect_sleep_changes_nothing(TestScene scene, const std::string& what) {
  for (const Quality quality : {Quality::kDraft, Quality::kFilm}) {
    scene.solver.quality = quality;
    scene.sleep_enabled = false;
    const BodySample awake = scene.bake().last("slow");
    scene.sleep_enabled = true;
    const BodySample end = scene.bake().last("slow");
    EXPECT_FALSE(end.asleep) << what;
    EXPECT_EQ(end.pose, awake.pose) << what;
  }
}

// A ball whose weight is low rocks like a hemisphere.
TestScene rocker(double radius, double angle, double duration) {
  TestScene scene(duration, 1);
  scene.add_ground();
  scene.add("slow", Sphere{radius}, kUnitY * radius, about_axis(kUnitZ, angle)).centre_of_mass =
      kUnitY * (-0.375 * radius);
  return scene;
}

TEST(SlowMotion, SpinningSlidingAndRollingGoOnAtAnySize) {
  for (const double size : {0.002, 1.0, 50.0}) {
    const double speed = 3e-4 * std::sqrt(kGravity * size);
    TestScene spin(3, 0), slide(3, 0), roll(3);
    for (TestScene* scene : {&spin, &slide, &roll}) scene->add_ground();
    spin.add("slow", cube_of(size), kUnitY * (size / 2)).angular_velocity = kUnitY * (speed / size);
    slide.add("slow", cube_of(size), kUnitY * (size / 2)).velocity = kUnitX * speed;
    BodyDescription& ball = roll.add("slow", Sphere{size}, kUnitY * size);
    ball.velocity = kUnitX * speed;
    ball.angular_velocity = kUnitZ * (-speed / size);
    expect_sleep_changes_nothing(spin, "spin of " + std::to_string(size));
    expect_sleep_changes_nothing(slide, "slide of " + std::to_string(size));
    expect_sleep_changes_nothing(roll, "roll of " + std::to_string(size));
  }
}

TEST(SlowMotion, RockingGoesOnThroughTheEndsOfItsSwings) {
  expect_sleep_changes_nothing(rocker(0.1, 0.01, 5), "a toy");
  // At draft quality the end of its swing is as slow as noise for a second.
  expect_sleep_changes_nothing(rocker(50, 2e-4, 30), "a dome");
}

TEST(SlowMotion, ASpinGoesOnAmongIdleBodies) {
  TestScene scene(3, 0);
  scene.sleep_enabled = true;
  scene.add_ground();
  for (int i = 0; i < 10; ++i) scene.add("slab" + std::to_string(i), box_of(2, 0.1, 2), kUnitY * (0.05 + 0.1 * i));
  scene.add("slow", cube_of(0.5), kUnitY * 1.25).angular_velocity = kUnitY * 0.01;
  EXPECT_NEAR(scene.bake().last("slow").angular_velocity.y, 0.01, 1e-6);
}

TEST(SlowMotion, SettlingStillFindsWhereARockerWouldEnd) {
  const Settled settled = settle(rocker(0.1, 0.05, 20).sorted(), {.threads = 1});
  ASSERT_TRUE(settled.restless.empty());
  EXPECT_LT(length(rotate(settled.state.bodies[0].pose.rotation, kUnitY) - kUnitY), 1e-3);
}

}  // namespace
}  // namespace kiln::testing
