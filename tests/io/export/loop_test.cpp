#include <gmock/gmock.h>

#include "core/geometry/mesh_animation.h"
#include "io/export/loop/loop_sink.h"
#include "tests/io/export/made_up_points.h"
#include "tests/support/input_errors.h"
#include "tests/support/scratch_folder.h"

namespace kiln {
namespace {

class Looping : public testing::Test, public FrameSink {
 protected:
  void begin(const Shot& given) override { looped = given; }
  void add(const Frame& frame) override { frames.push_back(frame); }
  void finish() override {}

  void loop(const Shot& shot, double seconds, const std::function<void(Frame&)>& fill) {
    const AtomicFile beside(folder / "a");
    LoopSink sink({this}, beside, seconds, [&](const std::string& text) { warnings += text + "\n"; });
    sink.begin(shot);
    for (std::int64_t sample = 0; sample < sample_count(shot.timing); ++sample) {
      Frame frame{.when = sample_time(shot.timing, sample), .bodies = std::vector<BodySample>(shot.bodies.size())};
      fill(frame);
      sink.add(baked.emplace_back(frame));
    }
    sink.finish();
    seam = sink.seam();
  }

  static Shot ball_for(double seconds) {
    return {.timing = {.duration = seconds},
            .materials = {{"plain"}},
            .shapes = {{{{Sphere{1}}}}},
            .bodies = {{.name = "ball", .mass = 1, .centre_of_mass = {0.5, 0, 0}}}};
  }

  ScratchFolder folder;
  Shot looped;
  std::vector<Frame> baked, frames;
  std::string warnings;
  LoopSeam seam;
};

TEST_F(Looping, ABodyComesBackWithVelocitiesThatFitItsPath) {
  Shot shot = ball_for(3);
  shot.timing.samples_per_frame = 4;
  shot.timing.time_scale = 0.5;
  loop(shot, 1, [](Frame& frame) {
    frame.bodies[0] = {{{frame.when.simulation_time, 0, 0}}, {1, 0, 0}};
    if (frame.when.time == 2.2 || frame.when.time == 0.2 || frame.when.time == 0.8)
      frame.events = {{.time = frame.when.simulation_time, .a = 0, .speed = frame.when.time}};
  });
  ASSERT_EQ(frames.size(), 201);
  EXPECT_EQ(sample_count(looped.timing), 201);
  EXPECT_EQ(frames.front().bodies, frames.back().bodies);
  EXPECT_NE(looped.fingerprint, shot.fingerprint);
  for (std::size_t i = 1; i < 200; ++i) {
    const double rate = (frames[i + 1].bodies[0].pose.position.x - frames[i - 1].bodies[0].pose.position.x) / 0.01;
    EXPECT_NEAR(frames[i].bodies[0].velocity.x, rate, 0.031) << i;
    EXPECT_EQ(frames[i].when.frame, baked[i].when.frame);
    EXPECT_TRUE(i < 100 || frames[i].bodies == baked[i].bodies);
  }
  EXPECT_NEAR(seam.distance, 1, 1e-12);
  EXPECT_EQ(seam.name, "ball");
  EXPECT_EQ(warnings, "");
  ASSERT_EQ(frames[20].events.size(), 1);
  EXPECT_EQ(frames[20].events[0].speed, 2.2);
  EXPECT_NEAR(frames[20].events[0].time, 0.1, 1e-12);
  EXPECT_EQ(frames[80].events.size(), 1);
}

TEST_F(Looping, ABodyTurnsAboutItsCentreAndDoesNotFlipAsItsEndsPassHalfATurnApart) {
  loop(ball_for(4), 2, [](Frame& frame) {
    const Quat rotation = about_axis(kUnitZ, 0.6 * square(frame.when.time));  // 2.4 to 7.2 rad apart
    frame.bodies[0].pose = {-rotate(rotation, {0.5, 0, 0}), rotation};
  });
  for (std::size_t i = 1; i < frames.size(); ++i) {
    const Pose &before = frames[i - 1].bodies[0].pose, &now = frames[i].bodies[0].pose;
    EXPECT_GT(dot(before.rotation, now.rotation), math::cos(0.15)) << i;
    EXPECT_LT(length(to_parent(now, {0.5, 0, 0})), 1e-12);
  }
}

TEST_F(Looping, WhatRestsStaysExactlyAndMeshesThatDeformLoopToo) {
  Shot shot = ball_for(2);
  const TriangleMesh cube = made_up::cube();
  MeshAnimation growth{{0, 2}, {cube.vertices, transformed(cube, {kIdentity * 3}).vertices}};
  shot.shapes.push_back(
      {{{Mesh{std::make_shared<TriangleMesh>(cube), true, std::make_shared<MeshAnimation>(growth)}}}});
  const BodySample asleep{.pose = {{0.1, 0.2, 0.3}, about_axis(kUnitY, 1)}, .asleep = true};
  loop(shot, 0.4, [&](Frame& frame) { frame.bodies[0] = asleep; });
  for (const Frame& frame : frames) EXPECT_EQ(frame.bodies[0], asleep);
  EXPECT_EQ(seam.distance, 0);
  const MeshAnimation& played = *std::get<Mesh>(looped.shapes[1].parts[0].primitive).animation;
  EXPECT_EQ(vertices_at(played, 0), vertices_at(played, 1.6));
  EXPECT_EQ(vertices_at(played, 1), vertices_at(growth, 1));
}

TEST_F(Looping, AStreamOfParticlesIsHandedOverTearsStayAndALiquidCuts) {
  const Shot shot = made_up::shot(101);
  loop(shot, 1.6, [&](Frame& frame) { frame = made_up::frame(shot, std::llround(frame.when.frame) - 1); });
  ASSERT_EQ(frames.size(), 61);
  EXPECT_EQ(frames.front().deformables, frames.back().deformables);
  EXPECT_EQ(frames.front().particles, frames.back().particles);
  const ParticleSample& steady = frames.front().particles[made_up::kGrit];
  for (const Frame& frame : frames) {
    const ParticleSample& grit = frame.particles[made_up::kGrit];
    EXPECT_NEAR(grit.ids.size(), steady.ids.size(), 6);
    EXPECT_TRUE(std::ranges::adjacent_find(grit.ids, std::greater_equal()) == grit.ids.end());
    EXPECT_THAT(grit.widths, testing::Each(0.03));
    EXPECT_EQ(frame.deformables[made_up::kFlag].splits, baked.back().deformables[made_up::kFlag].splits);
  }
  EXPECT_EQ(frames[19].particles[made_up::kWater], baked[79].particles[made_up::kWater]);
  EXPECT_EQ(frames[20].particles[made_up::kWater], baked[20].particles[made_up::kWater]);
  EXPECT_TRUE(says(warnings, R"("water": a liquid cannot be blended)"));
  EXPECT_TRUE(says(warnings, R"("flag </script>": tears close)"));
}

TEST_F(Looping, ParticlesThatOutlastTheBlendNeverJumpWhileTheyShow) {
  Shot shot = ball_for(3);
  shot.particles = {{"sand"}};
  loop(shot, 1, [](Frame& frame) {
    for (const int id : {0, 1, 2}) {  // born at the start, in the blend, and after it
      if (frame.when.time < 0.2 * id * id * id) continue;
      ParticleSample& sand = frame.particles.empty() ? frame.particles.emplace_back() : frame.particles[0];
      sand.ids.push_back(id);
      sand.positions.push_back({frame.when.time, 0, 0});
      sand.velocities.push_back(kUnitX);
      sand.widths.push_back(1);
      sand.ages.push_back(0);
    }
  });
  EXPECT_EQ(frames.front().particles, frames.back().particles);
  for (std::size_t i = 0; i < 25; ++i) {
    const ParticleSample &now = frames[i].particles[0], &next = frames[i + 1].particles[0];
    ASSERT_GE(next.ids.size(), 2);
    EXPECT_EQ(now.widths[0], 1);
    for (const int id : {0, 1}) {
      EXPECT_TRUE(length(next.positions[id] - now.positions[id]) < 0.1 || now.widths[id] < 0.1) << i;
      EXPECT_NEAR(next.widths[id], now.widths[id], 0.13);
    }
  }
  EXPECT_LT(frames[24].particles[0].widths.at(2), 0.01);
  EXPECT_EQ(frames[25].particles[0].ids.size(), 2);
}

}  // namespace
}  // namespace kiln
