// Crowds, for which the solver and the step take short cuts.
#include "tests/core/rigid/glue/glued_scene.h"
#include "tests/core/support/specimens.h"

namespace kiln::testing {
namespace {

TEST(Crowd, CopiesInOnePlacePartWithoutBeingThrown) {
  TestScene scene(4);
  scene.gravity = {};
  scene.solver.quality = Quality::kDraft;
  for (int i = 0; i < 20; ++i) scene.add(std::to_string(i), cube_of(1), {});
  Baked baked = scene.bake();
  for (std::size_t frame = 0; frame < baked.frames.size(); ++frame) EXPECT_LT(baked.energy(frame), 1e-6);
  EXPECT_LT(baked.drift(), 20);
  baked.frames.erase(baked.frames.begin(), baked.frames.end() - 1);
  EXPECT_LT(deepest_overlap(baked).share, 0.01);
}

// The pellet is at rest when the step's contacts are found, so its margin does not reach the sheet.
TEST(Crowd, WhatItKnocksAwayIsStoppedByAThinSheet) {
  for (const Quality quality : {Quality::kDraft, Quality::kFilm}) {
    TestScene scene(0.12);
    scene.gravity = {};
    scene.solver.quality = quality;
    for (int i = 0; i < 36; ++i) {
      const int row = i / 6;
      const Vec3 place{0, 0.1 * row, 0.1 * (i % 6)};
      scene.add("a" + std::to_string(i), cube_of(0.1), place);
      scene.add("b" + std::to_string(i), cube_of(0.1), place - kUnitX * 0.11).velocity.x = 3;
    }
    scene.add("pellet", Sphere{0.005}, {0, 0.555, 0.2});
    scene.add("shot", Sphere{0.005}, {0, 0.555, -1.9}).velocity.z = 100;
    scene.add_fixed("sheet", box_of(1, 1, 0.002), {0, 1.052, 0.22});
    const Baked baked = scene.bake();
    for (const BodySample& sample : baked.track("pellet")) EXPECT_LT(sample.pose.position.z, 0.22);
    EXPECT_GT(baked.track("pellet")[1].pose.position.z, 0.21) << "it was struck";
  }
}

// The plug that it knocks out fits its hole exactly, and wedges the wall apart.
TEST(Crowd, AHeavyBallDoesNotSinkIntoTheRubbleOfAWallAtDraft) {
  for (const std::uint64_t seed : {1, 2}) {
    GluedScene scene(0.12);
    scene.solver.quality = Quality::kDraft;
    scene.put_fixed(Plane{}, {});
    scene.glue(scene.shards({-1.5, 0, -0.15}, {3, 2, 0.3}, 300, seed), 3e5, {0});
    const BodyId ball = scene.put(Sphere{0.6}, {0, 1, 0.8});
    scene.bodies[ball].mass = 7000;
    scene.bodies[ball].velocity.z = -9;
    const Baked baked = scene.bake();
    EXPECT_GT(baked.events(EventKind::kBreak).size(), 100);
    EXPECT_LT(baked.report.deepest_overlap.value, 0.01);
  }
}

}  // namespace
}  // namespace kiln::testing
