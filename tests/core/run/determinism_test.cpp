// The same scene gives the same bits, whatever runs it, samples it or happens far away.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "core/scene/liquids.h"
#include "core/scene/particles.h"
#include "tests/core/deformable/soft_scene.h"
#include "tests/core/support/specimens.h"

namespace kiln::testing {
namespace {

// Chaotic enough that one changed bit shows.
TestScene tumble() {
  TestScene scene(1.2, 0.5, 0.3);
  scene.sleep_enabled = true;
  scene.surface().static_friction = 0.6;
  scene.surface().rolling_resistance = 0.002;
  scene.add_rain(2, 4, {cube_of(0.5), Sphere{0.25}, Cylinder{0.25, 0.25}, Capsule{0.18, 0.2}, rock_of(0.4, 1)});
  return scene;
}

// Compares the bodies of `reference` at all the times that both have, which must be at least `least_shared`.
void expect_same(const Baked& reference, const Baked& other, int least_shared) {
  int shared = 0;
  for (std::size_t f = 0; f < reference.frames.size(); ++f) {
    for (std::size_t g = 0; g < other.frames.size(); ++g) {
      if (std::abs(reference.time(f) - other.time(g)) > 1e-12) continue;
      ++shared;
      for (BodyId id = 0; id < reference.shot.bodies.size(); ++id) {
        const std::string& name = reference.shot.bodies[id].name;
        BodySample sample = other.frames[g].bodies[other.id_of(name)];
        const BodySample& expected = reference.frames[f].bodies[id];
        if (dot(sample.pose.rotation, expected.pose.rotation) < 0) sample.pose.rotation = -sample.pose.rotation;
        ASSERT_TRUE(sample == expected) << name << " at " << reference.time(f) << " s";
      }
    }
  }
  EXPECT_GE(shared, least_shared);
}

// Blocks that all land at once, which are solved in floats. From 3,000 on, their overlap is removed in parts.
TestScene landing(int side, double duration) {
  TestScene scene(duration);
  scene.solver.quality = Quality::kDraft;
  scene.add_ground();
  RandomStream random(5);
  for (int i = 0; i < 2 * side * side; ++i) {
    const int row = i / side % side, layer = i / (side * side);
    const Vec3 place{0.205 * (i % side) + 0.1 * layer, 0.11 + 0.21 * layer, 0.205 * row + 0.1 * layer};
    scene.add(std::to_string(i), cube_of(0.2), place).velocity = any_point(random) - kUnitY * 3;
  }
  return scene;
}

TEST(SameBits, OnEveryInstructionSet) {
  for (const TestScene& scene : {tumble(), landing(8, 0.2)}) {
    const Baked reference = scene.bake();
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      SCOPED_TRACE(hwy::TargetName(target));
      hwy::SetSupportedTargetsForTest(target);
      const Baked baked = scene.bake();
      hwy::SetSupportedTargetsForTest(0);
      expect_same(reference, baked, static_cast<int>(reference.frames.size()));
    }
  }
}

TEST(SameBits, InAHeapThatThreadsShare) {
  const TestScene scene = landing(40, 0.04);
  expect_same(scene.bake(), scene.bake({.threads = 3, .writes_beside = true}), 2);
}

TEST(SameBits, OnAnyNumberOfThreads) {
  TestScene wall(0.08, 0.5, 0.2);
  wall.add_ground();
  for (int i = 0; i < 700; ++i) {
    const int row = i / 70;
    wall.add(std::to_string(i), box_of(0.4, 0.2, 0.2), {0.41 * (i % 70) + 0.2 * (row % 2), 0.1 + 0.2 * row, 0});
  }
  wall.add("ball", Sphere{0.5}, {14, 1, 0.7}).velocity = {0, 0, -9};
  for (const TestScene& scene : {tumble(), wall}) {
    const Baked reference = scene.bake();
    for (const int threads : {2, 5}) expect_same(reference, scene.bake({.threads = threads}), 3);
  }
}

void expect_same_however_frames_are_taken(Quality quality) {
  TestScene scene = tumble();
  scene.solver.quality = quality;
  scene.timing.fps = {35, 1};  // most frames fall inside a step
  const Baked reference = scene.bake();
  for (const Timing& timing : {Timing{.fps = {25, 1}, .duration = 1.2}, Timing{.fps = {70, 1}, .duration = 1.2},
                               Timing{.fps = {35, 1}, .duration = 1.2, .samples_per_frame = 4},
                               Timing{.fps = {25, 1}, .duration = 0.8, .pre_roll = 0.4},
                               Timing{.fps = {35, 1}, .duration = 2.4, .time_scale = 0.5}}) {
    scene.timing = timing;
    expect_same(reference, scene.bake(), 5);
  }
}

TEST(SameBits, HoweverFramesAreTaken) { expect_same_however_frames_are_taken(Quality::kFilm); }
TEST(SameBits, HoweverFramesAreBlended) { expect_same_however_frames_are_taken(Quality::kDraft); }

TEST(SameBits, WhateverHappensFarAway) {
  const Baked reference = tumble().bake();
  TestScene scene = tumble();
  const Vec3 far{100, 0, 0};
  scene.add("a_bullet", Sphere{0.01}, far + kUnitY).velocity = {0, -500, 0};
  scene.add("a_late", cube_of(3), far + Vec3{0, 2, 9}).appear_time = 0.5003;
  scene.add("z_gone", rock_of(1, 2), far + Vec3{0, 1, -9}).vanish_time = 0.7001;
  BodyDescription& keyed = scene.add("m_keyed", cube_of(1), far);
  keyed.type = BodyType::kKinematic;
  keyed.release_time = 0.9002;
  keyed.keys = {{0.1001, {far + Vec3{5, 1, 0}, {}}}, {0.6004, {far + Vec3{6, 2, 0}, along_x()}}};
  scene.forces.push_back({.effect = Explosion{far, 20, 3, true}, .start = 0.8005});
  scene.forces.push_back({.effect = Drag{.linear = 1}, .region = {.centre = far, .radius = 30}, .start = 0.3007});
  expect_same(reference, scene.bake(), 31);
}

TEST(SameBits, WithParticlesClothOrLiquidFarAway) {
  const Vec3 far{1000, 0.1, 0};
  for (const Quality quality : {Quality::kDraft, Quality::kFilm}) {
    for (const double fps : {25.0, 35.0, 997.0}) {
      TestScene scene(0.4, 0.5, 0.8);
      scene.solver.quality = quality;
      scene.timing.fps = {fps, 1};
      scene.add_ground();
      scene.add("ball", Sphere{0.1}, kUnitY * 0.2);
      scene.add("die", cube_of(0.1), {1, 0.2, 0}, about_axis(kUnitZ, 0.4));
      const Baked reference = scene.bake();

      scene.add("pushed", Sphere{0.03}, far + Vec3{0.1, 0.05, 0.1}).mass = 0.01;
      TestScene sandy = scene, draped = scene, wet = scene;
      sandy.particles = std::make_shared<ParticleScene>(
          ParticleScene{{{.name = "sand", .emitter = {.pose = {far, {}}, .rate = 50}}}});
      draped.deformables =
          std::make_shared<DeformableScene>(DeformableScene{{cloth_grid(far, kUnitX * 0.2, kUnitZ * 0.2, 2, 2)}});
      const LiquidFill puddle{{{Part{cube_of(0.2), {}}}}, {far + Vec3{0.1, 0, 0.1}, {}}};
      wet.liquids = std::make_shared<LiquidScene>(
          LiquidScene{0.05, {{.name = "water", .has_surface = false, .fills = {puddle}}}});
      for (const TestScene& other : {sandy, draped, wet}) expect_same(reference, other.bake(), 11);
    }
  }
}

TEST(SameBits, UnderAnyNames) {
  TestScene scene = tumble();
  const auto last = static_cast<BodyId>(scene.bodies.size() - 1);
  const auto place_of = [&](BodyId id) { return scene.bodies[id].pose.position; };
  for (const BodyId id : {last, last - 1})
    scene.joints.push_back({.name = std::to_string(id), .a = id, .b = id - 1, .anchor = place_of(id)});
  for (const BodyId id : {last - 4, last - 5})
    scene.springs.push_back({id, last - 6, place_of(id), place_of(last - 6), 0.5, 300});
  // In one place, and alike but for their speed.
  for (const int twin : {1, 2}) scene.add("twin" + std::to_string(twin), cube_of(0.3), kUnitY * 5).velocity.x = twin;
  const Baked reference = scene.bake();

  TestScene renamed = scene;
  for (BodyId id = 0; id < scene.bodies.size(); ++id) renamed.bodies[id].name = std::to_string(999 - id);
  std::ranges::reverse(renamed.joints);
  std::ranges::reverse(renamed.springs);
  const Baked baked = renamed.bake();
  for (BodyId id = 0; id < scene.bodies.size(); ++id)
    EXPECT_TRUE(baked.track(renamed.bodies[id].name) == reference.track(scene.bodies[id].name)) << id;
  EXPECT_EQ(baked.frames.back().joints.front(), reference.frames.back().joints.back());

  // Outputs are by name all the same.
  EXPECT_TRUE(std::ranges::is_sorted(baked.shot.bodies, {}, &ShotBody::name));
  ASSERT_EQ(baked.events(EventKind::kImpact).size(), reference.events(EventKind::kImpact).size());
  for (const Event& impact : baked.events(EventKind::kImpact)) {
    EXPECT_LT(impact.a, impact.b);
    const bool is_on_ground = impact.b == baked.id_of("999");
    EXPECT_TRUE(!is_on_ground || impact.normal.y < -0.99);
  }
}

}  // namespace
}  // namespace kiln::testing
