// A bake that is saved at any pause goes on to the same frames, and to the same state.
#include <gtest/gtest.h>

#include "core/run/saved_run.h"
#include "tests/core/rigid/glue/glued_scene.h"

namespace kiln::testing {
namespace {

struct SavedAt {
  std::int64_t samples = 0;
  std::string run;
};

// Saves at every `stride`th pause, and at the last.
Baked bake_and_save(const TestScene& scene, int stride, std::vector<SavedAt>& saves, const SavedBake* resume = {}) {
  int pauses = 0;
  const auto on_pause = [&](const Pause& pause) {
    if (++pauses % stride == 0 || pause.is_last) saves.push_back({pause.samples, pause.save()});
  };
  return scene.bake({.threads = 1, .on_pause = on_pause, .resume = resume});
}

void expect_same_frames(const Baked& expected, const Baked& actual) {
  ASSERT_EQ(actual.frames.size(), expected.frames.size());
  for (std::size_t f = 0; f < expected.frames.size(); ++f) {
    const Frame &a = expected.frames[f], &b = actual.frames[f];
    ASSERT_TRUE(a.when.frame == b.when.frame && a.bodies == b.bodies && a.joints == b.joints &&
                a.metrics == b.metrics && a.events == b.events && a.warnings == b.warnings)
        << "sample " << f;
  }
  EXPECT_EQ(actual.report.steps, expected.report.steps);
  EXPECT_EQ(actual.report.sweeps, expected.report.sweeps);
}

// Resumes `scene` from each of the saves, which a bake of the frames in `earlier` made.
void expect_resumes(const TestScene& scene, const std::vector<SavedAt>& saves, const Baked& earlier, const Baked& whole,
                    const std::string& last_run) {
  for (const SavedAt& saved : saves) {
    SCOPED_TRACE("save " + std::to_string(&saved - saves.data()));
    std::int64_t replayed = 0;
    const SavedBake resume{saved.run, [&](std::int64_t sample) { return ++replayed, earlier.frames.at(sample); }};
    std::vector<SavedAt> end;
    expect_same_frames(whole, bake_and_save(scene, 1 << 30, end, &resume));
    EXPECT_EQ(replayed, saved.samples);
    ASSERT_TRUE(end.back().run == last_run) << "the frames agree, but the last states differ";
  }
}

Baked expect_resumes_anywhere(const TestScene& scene, int stride) {
  std::vector<SavedAt> saves;
  const Baked whole = bake_and_save(scene, stride, saves);
  EXPECT_GE(saves.size(), 10);
  expect_resumes(scene, saves, whole, whole, saves.back().run);
  return whole;
}

TestScene small_pile(double duration) {
  TestScene scene(duration, 0.5, 0.3);
  scene.solver.step_rate = 240;
  scene.surface().static_friction = 0.6;
  scene.surface().rolling_resistance = 0.002;
  scene.add_rain(1, 5, {cube_of(0.5), Sphere{0.25}, Cylinder{0.25, 0.25}, Capsule{0.18, 0.2}, rock_of(0.4, 1)});
  return scene;
}

TEST(Resume, ImpactsAndFriction) {
  EXPECT_GT(expect_resumes_anywhere(small_pile(1.2), 23).events(EventKind::kImpact).size(), 5);
}

TEST(Resume, SleepKeysAndCues) {
  TestScene scene(1.2);
  scene.sleep_enabled = true;
  scene.solver.step_rate = 200;
  scene.kill_bounds = Aabb{splat(-3), splat(3)};
  scene.add_fixed("shelf", cube_of(2), -kUnitY).vanish_time = 1.101;
  scene.add("low", cube_of(0.4), kUnitY * 0.2);
  scene.add("top", Cylinder{0.15, 0.1}, kUnitY * 0.48);
  scene.add("late", Sphere{0.1}, {0.7, 0.3, 0.7}).appear_time = 0.302;
  scene.add("lost", Sphere{0.1}, {2, 0, 0});
  BodyDescription& ram = scene.add("ram", cube_of(0.3), {-0.8, 0.2, 0});
  ram.type = BodyType::kKinematic;
  ram.release_time = 0.951;
  ram.keys = {{0.7, ram.pose}, {1, {{-0.1, 0.2, 0}, about_axis(kUnitY, 0.3)}}};
  scene.forces.push_back({.effect = Drag{.linear = 1, .gusts = {.speed = 2}}, .start = 0.8});
  const Baked baked = expect_resumes_anywhere(scene, 11);
  for (const EventKind kind : {EventKind::kSleep, EventKind::kWake, EventKind::kRelease, EventKind::kAppear,
                               EventKind::kVanish, EventKind::kLeftBounds}) {
    EXPECT_FALSE(baked.events(kind).empty()) << static_cast<int>(kind);
  }
  EXPECT_TRUE(baked.warns("start_overlap"));
}

TEST(Resume, JointsSpringsAndGlue) {
  JointedScene scene(0.8);
  scene.solver.step_rate = 200;
  scene.add_ground(kUnitY * -1.5);
  const BodyId upper = scene.bar("upper", {}, kUnitX), lower = scene.bar("lower", kUnitX, {1, 0, 1});
  scene.join(JointType::kHinge, upper, kWorld, {}, kUnitZ, {{.low = -1, .high = 1, .friction = 0.1}});
  scene.join(JointType::kBall, lower, upper, kUnitX);
  scene.join(JointType::kHinge, scene.rotor("wheel", kUnitZ * 3), kWorld, kUnitZ * 3, kUnitZ, {driven_at(20)});
  const BodyId left = scene.body("left", cube_of(0.2), {4, -1, 0}, 1);
  const BodyId right = scene.body("right", box_of(1, 0.1, 0.1), {4.6, -1, 0}, 1);
  scene.joints.push_back(glue_of(find_bonds(scene, {{left, right}}).at(0), 2000));
  scene.springs.push_back({lower, kWorld, {1, 0, 1}, {0, 1, 1}, 1, 5, 0.1});
  EXPECT_EQ(expect_resumes_anywhere(scene, 13).events(EventKind::kBreak).size(), 1);
}

TEST(Resume, AWallThatIsCracking) {
  GluedScene scene(0.2);
  scene.solver.step_rate = 240;
  scene.put_fixed(Plane{}, {});
  scene.glue(scene.shards({-0.5, 0, -0.1}, {1, 1, 0.2}, 20), 1e5, {0});
  scene.bodies[scene.put(Sphere{0.15}, {0.2, 0.7, 0.35})].velocity.z = -4;
  EXPECT_GT(expect_resumes_anywhere(scene, 4).events(EventKind::kBreak).size(), 5);
}

TEST(Resume, ADeformingMeshThatStopsAndVanishes) {
  TestScene scene(0.8, 1);
  scene.sleep_enabled = true;
  scene.solver.step_rate = 120;
  Mesh floor = grid_floor(2, 1);
  MeshAnimation animation{{0.05, 0.2}, {floor.mesh->vertices, floor.mesh->vertices}};
  for (Vec3& vertex : animation.vertices[1]) vertex += Vec3{0.02, 0.05 + 0.01 * vertex.x, 0};
  floor.animation = std::make_shared<const MeshAnimation>(std::move(animation));
  scene.add_fixed("floor", floor, {}).vanish_time = 0.75;
  scene.add("load", box_of(0.6, 0.1, 0.6), kUnitY * 0.05);
  EXPECT_GT(expect_resumes_anywhere(scene, 1).track("load")[15].pose.position.y, 0.09);
}

TEST(Resume, HoweverFramesAreTaken) {
  TestScene scene = small_pile(0);
  scene.solver.step_rate = 60;
  for (const Timing& timing : {Timing{.fps = {35, 1}, .duration = 0.2, .pre_roll = 0.3, .samples_per_frame = 4},
                               Timing{.fps = {30, 1}, .duration = 0.6, .range = FrameRange{12, 17}},
                               Timing{.fps = {30, 1}, .duration = 0.3, .pre_roll = 0.5, .samples_per_frame = 4}}) {
    scene.timing = timing;
    for (const Quality quality : {Quality::kFilm, Quality::kDraft}) {
      scene.solver.quality = quality;
      expect_resumes_anywhere(scene, 3);
    }
  }
}

TEST(Resume, LengthensAFinishedBake) {
  std::vector<SavedAt> short_end, long_end;
  const Baked earlier = bake_and_save(small_pile(0.6), 1 << 30, short_end);
  const Baked whole = bake_and_save(small_pile(1), 1 << 30, long_end);
  expect_resumes(small_pile(1), short_end, earlier, whole, long_end.back().run);
}

TEST(Resume, RefusesBytesThatDoNotFit) {
  std::vector<SavedAt> saves;
  const Baked baked = bake_and_save(small_pile(0.2), 1 << 30, saves);
  const auto resume = [&](const TestScene& scene, const std::string& run) {
    const SavedBake saved{run, [&](std::int64_t sample) { return baked.frames.at(sample); }};
    scene.bake({.threads = 1, .resume = &saved});
  };
  const std::string& run = saves.back().run;
  TestScene fuller = small_pile(0.2);
  fuller.add("extra", Sphere{1}, kUnitX * 9);
  EXPECT_THROW(resume(fuller, run), UnfitSavedRun);
  EXPECT_THROW(resume(small_pile(0.1), run), UnfitSavedRun);
  EXPECT_THROW(resume(small_pile(0.2), run + '\0'), UnfitSavedRun);
  for (std::size_t size = 0; size < run.size(); size += 997) {
    EXPECT_THROW(resume(small_pile(0.2), run.substr(0, size)), UnfitSavedRun);
  }
}

}  // namespace
}  // namespace kiln::testing
