#include <gtest/gtest.h>

#include "tests/core/deformable/soft_scene.h"

namespace kiln::testing {
namespace {

// One of each kind, which land on each other, with a tear, a dent and a body among them.
SoftScene mixed_scene() {
  SoftScene scene(0.64);
  scene.add_ground();
  scene.add("ball", Sphere{0.08}, {0.25, 0.5, 0.22}).velocity = {0, -4, 0};
  scene.forces.push_back({Drag{.wind = {2, 0, 0}, .gusts = {1}}});
  DeformableDescription& sheet = scene.add_item(cloth_grid({0, 0.3, 0}, kUnitX / 2, kUnitZ / 2, 8, 8));
  std::get<Cloth>(sheet.form).tear_strain = 0.1;
  sheet.pins = {pin_where(sheet, [](const Vec3& p) { return p.x == 0 || p.x == 0.5; })};
  scene.add_item(rope_between({0, 0.4, 0.4}, {0.6, 0.42, 0.45}, 8));
  std::get<SoftSolid>(scene.add_item(soft_box({0.15, 0, 0.15}, splat(0.15), {2, 2, 2}, 1e6)).form).yield_stress = 5e3;
  scene.add_item(shell_ball({1.2, 0.3, 0}, 0.1, 1e3)).velocity = {-2, 0, 0};
  return scene;
}

void expect_same_points(const Baked& expected, const Baked& actual) {
  ASSERT_EQ(actual.frames.size(), expected.frames.size());
  for (std::size_t f = 0; f < expected.frames.size(); ++f) {
    const Frame &a = expected.frames[f], &b = actual.frames[f];
    ASSERT_TRUE(a.deformables == b.deformables && a.bodies == b.bodies && a.metrics == b.metrics) << "frame " << f;
  }
}

TEST(Deformables, HaveTheSameBitsWithAnyThreadsAndAfterResuming) {
  const SoftScene scene = mixed_scene();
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
