#include "core/scene/timing.h"

#include <gmock/gmock.h>

#include "core/base/error.h"
#include "core/frame/turn_watch.h"

namespace kiln {
namespace {

using testing::HasSubstr;

TEST(Timing, PreRollAndTimeScaleMoveOnlyThePhysicsClock) {
  const Timing timing{.duration = 2, .start_frame = 1001, .pre_roll = 3, .time_scale = 0.25};
  ASSERT_EQ(sample_count(timing), 51);
  const SampleTime last = sample_time(timing, 50);
  EXPECT_EQ(last.frame, 1051);
  EXPECT_EQ(last.time, 2);
  EXPECT_EQ(last.simulation_time, 3.5);
}

TEST(Timing, ARatioOfARateDoesNotDrift) {
  const Timing timing{.fps = {24000, 1001}, .duration = 1001, .start_frame = 0};
  ASSERT_EQ(sample_count(timing), 24001);
  EXPECT_EQ(sample_time(timing, 24000).time, 1001);
}

TEST(Timing, AFrameHasTheSameTimeInAnyRangeAndWithSubFrames) {
  const Timing whole{.fps = {30000, 1001}, .start_frame = -7, .pre_roll = 0.3, .time_scale = 0.7};
  Timing part = narrowed(whole, {10, 40});
  part.samples_per_frame = 3;
  ASSERT_EQ(sample_count(part), 91);
  for (int frame = 10; frame <= 40; ++frame) {
    EXPECT_EQ(sample_time(part, 3 * (frame - 10)).frame, frame);
    EXPECT_EQ(sample_time(part, 3 * (frame - 10)).simulation_time, sample_time(whole, frame + 7).simulation_time);
  }
}

TEST(Timing, ARangeMustLieWithinTheShot) {
  const Timing timing{.duration = 1};
  EXPECT_EQ(sample_count(narrowed(timing, {26, 26})), 1);
  for (const FrameRange range : {FrameRange{0, 5}, FrameRange{5, 27}, FrameRange{6, 5}}) {
    EXPECT_THROW(narrowed(timing, range), InputError);
  }
}

std::vector<Warning> warnings_for_spin(double spin, const Timing& timing, bool present = true) {
  const Shot shot{.timing = timing, .bodies = {{.name = "fan"}}};
  TurnWatch watch(shot);
  std::vector<Warning> marked;
  for (int sample = 0; sample < 5; ++sample) {
    Frame frame{sample_time(timing, sample), {{.angular_velocity = {0, spin, 0}, .present = present}}};
    frame.warnings.push_back({std::string(kFastTurn), "from an earlier bake"});
    const std::vector<Warning>& given = watch.marked(frame).warnings;
    marked.insert(marked.end(), given.begin(), given.end());
  }
  EXPECT_EQ(marked, watch.warnings());
  return marked;
}

TEST(TurnWatch, WarnsOnceOfMoreThanHalfATurnAndGivesTheCure) {
  const std::vector<Warning> warnings = warnings_for_spin(200, {});
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_EQ(warnings[0].frame, 2);
  EXPECT_THAT(warnings[0].message, HasSubstr("\"fan\" turns 458 degrees"));
  EXPECT_THAT(warnings[0].message, HasSubstr("--samples-per-frame 3"));
  EXPECT_EQ(warnings_for_spin(200, {.samples_per_frame = 2}).size(), 1U);
  EXPECT_TRUE(warnings_for_spin(200, {.samples_per_frame = 3}).empty());
}

TEST(TurnWatch, LeavesSlowMotionAndAbsentBodiesAlone) {
  EXPECT_TRUE(warnings_for_spin(78, {}).empty());
  EXPECT_TRUE(warnings_for_spin(200, {.time_scale = 0.25}).empty());
  EXPECT_TRUE(warnings_for_spin(200, {}, /*present=*/false).empty());
}

}  // namespace
}  // namespace kiln
