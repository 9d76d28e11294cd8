// The events of deformables, and the kill bounds.
#include <gtest/gtest.h>

#include "tests/core/deformable/soft_scene.h"

namespace kiln::testing {
namespace {

std::vector<Event> events_of_deformables(const Baked& baked, EventKind kind) {
  std::vector<Event> found;
  for (const Frame& frame : baked.frames) {
    std::ranges::copy_if(frame.events, std::back_inserter(found),
                         [&](const Event& event) { return event.kind == kind && event.deformable_a != kNone; });
  }
  return found;
}

TEST(DeformableEvents, TellOfALandingAndOfSleep) {
  SoftScene scene(4);
  scene.sleep_enabled = true;
  scene.add_ground();
  scene.add_deformable(cloth_grid({0, 0.501, 0}, kUnitX, kUnitZ, 4, 4));
  const Baked baked = scene.bake();
  const std::vector<Event> impacts = events_of_deformables(baked, EventKind::kImpact);
  ASSERT_EQ(impacts.size(), 1);
  const double speed = std::sqrt(2 * kGravity * 0.5);
  EXPECT_EQ(impacts[0].b, 0);
  EXPECT_NEAR(impacts[0].time, speed / kGravity, 0.002);
  EXPECT_NEAR(impacts[0].speed, speed, 0.01 * speed);
  EXPECT_NEAR(impacts[0].impulse, 0.2 * speed, 0.05 * 0.2 * speed);
  EXPECT_LT(length(impacts[0].point - Vec3{0.5, 0, 0.5}), 0.01);
  EXPECT_LT(length(impacts[0].normal + kUnitY), 1e-6);
  EXPECT_EQ(events_of_deformables(baked, EventKind::kSleep).size(), 1);
}

TEST(DeformableEvents, TellOfTwoThatMeetFromTheFirstByName) {
  SoftScene scene(0.2);
  scene.gravity = {};
  scene.add_deformable(soft_box({0.2, 0.01, 0.01}, splat(0.1), {2, 2, 2}, 1e6)).velocity = -kUnitX;
  scene.add_deformable(soft_box({}, splat(0.1), {2, 2, 2}, 1e6));
  const std::vector<Event> impacts = events_of_deformables(scene.bake(), EventKind::kImpact);
  ASSERT_EQ(impacts.size(), 1);
  EXPECT_EQ(impacts[0].deformable_a, 0);
  EXPECT_EQ(impacts[0].deformable_b, 1);
  EXPECT_LT(impacts[0].normal.x, -0.9);
  EXPECT_NEAR(impacts[0].speed, 1, 0.1);
  EXPECT_NEAR(impacts[0].impulse, 0.75, 0.25);  // between that of no bounce and a perfect one
}

TEST(DeformableEvents, TellOfEachTear) {
  const Baked baked = mixed_scene(1).bake();
  std::size_t splits = 0;
  for (const DeformableSample& sample : baked.frames.back().deformables) splits += sample.splits.size();
  EXPECT_GT(splits, 0);
  EXPECT_EQ(events_of_deformables(baked, EventKind::kBreak).size(), splits);
}

TEST(DeformableEvents, TellOfAReleaseAndOfLeavingTheKillBounds) {
  SoftScene scene(1.2);
  scene.kill_bounds = Aabb{splat(-2), splat(2)};
  scene.add_deformable(rope_between({}, -kUnitY, 4)).pins = {{.points = {0}, .release_time = 0.21}};
  scene.add_deformable(rope_between(kUnitX, kUnitX - kUnitY, 4)).pins = {{{0}}};
  const Baked baked = scene.bake();
  const std::vector<Event> released = events_of_deformables(baked, EventKind::kRelease);
  const std::vector<Event> lost = events_of_deformables(baked, EventKind::kLeftBounds);
  ASSERT_EQ(released.size(), 1);
  ASSERT_EQ(lost.size(), 1);
  EXPECT_EQ(released[0].time, 0.21);
  EXPECT_EQ(lost[0].deformable_a, 0);
  EXPECT_NEAR(lost[0].time, 0.21 + std::sqrt(2 * 1.5 / kGravity), 0.003);
  const Frame& last = baked.frames.back();
  EXPECT_FALSE(last.deformables[0].present);
  EXPECT_TRUE(last.deformables[1].present);
  EXPECT_NEAR(mean_of(last.deformables[0].points).y, -2, 0.01);
  EXPECT_EQ(last.metrics.awake_bodies, 1);
}

TEST(DeformableEvents, AStitchLetsGoOfWhatHasLeftTheKillBounds) {
  SoftScene scene(1);
  scene.kill_bounds = Aabb{{-5, -1.2, -5}, splat(5)};
  const Stitches to_second{.item = 1, .places = {{{0}, {1}}}};
  scene.add_deformable(rope_between({}, kUnitX, 8)).pins = {{{0}}, {.points = {8}, .goals = to_second}};
  scene.add_deformable(rope_between(kUnitX, kUnitX * 2, 8));
  const Baked baked = scene.bake();
  const Frame& last = baked.frames.back();
  EXPECT_TRUE(last.deformables[0].present);
  EXPECT_FALSE(last.deformables[1].present);
  EXPECT_GT(length(last.deformables[0].points[8] - last.deformables[1].points[0]), 0.1);
}

}  // namespace
}  // namespace kiln::testing
