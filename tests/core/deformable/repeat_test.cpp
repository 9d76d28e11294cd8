#include <gtest/gtest.h>

#include "tests/core/deformable/soft_scene.h"

namespace kiln::testing {
namespace {

void expect_same_points(const Baked& expected, const Baked& actual) {
  ASSERT_EQ(actual.frames.size(), expected.frames.size());
  for (std::size_t f = 0; f < expected.frames.size(); ++f) {
    const Frame &a = expected.frames[f], &b = actual.frames[f];
    ASSERT_TRUE(a.deformables == b.deformables && a.bodies == b.bodies && a.metrics == b.metrics) << "frame " << f;
  }
}

TEST(Deformables, HaveTheSameBitsWithAnyThreadsAndAfterResuming) {
  const SoftScene scene = mixed_scene(0.64);
  std::vector<std::string> saves;
  int pauses = 0;
  const auto save = [&](const Pause& pause) {
    if (++pauses % 23 == 0) saves.push_back(pause.save());
  };
  const Baked whole = scene.bake({.threads = 1, .on_pause = save});
  EXPECT_FALSE(whole.frames.back().deformables[0].splits.empty());
  expect_same_points(whole, scene.bake({.threads = 3}));
  ASSERT_GE(saves.size(), 2);
  for (const std::string& run : saves) {
    const SavedBake saved{run, [&](std::int64_t sample) { return whole.frames.at(sample); }};
    expect_same_points(whole, scene.bake({.threads = 1, .resume = &saved}));
  }
}

}  // namespace
}  // namespace kiln::testing
