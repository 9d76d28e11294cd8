// Cues, groups, sleep and deforming colliders.
#include <gtest/gtest.h>

#include "core/base/error.h"
#include "tests/core/support/specimens.h"

namespace kiln::testing {
namespace {

double fall_in(double seconds) { return kGravity * seconds * seconds / 2; }

TestScene stack_on_shelf(double duration, bool sleep) {
  TestScene scene(duration);
  scene.sleep_enabled = sleep;
  scene.add_fixed("shelf", cube_of(2), -kUnitY);
  scene.add("low", cube_of(0.4), kUnitY * 0.2);
  scene.add("top", Cylinder{0.15, 0.1}, kUnitY * 0.5);
  return scene;
}

TEST(Cues, AStackFallsTheMomentThatItsSupportVanishes) {
  for (const bool sleep : {true, false}) {
    for (const double when : {0.6, 0.6007}) {
      TestScene scene = stack_on_shelf(1, sleep);
      scene.bodies[0].vanish_time = when;
      const Baked baked = scene.bake();
      EXPECT_EQ(baked.track("top")[14].asleep, sleep);
      EXPECT_FALSE(baked.last("shelf").present);
      EXPECT_NEAR(baked.last("top").pose.position.y, 0.5 - fall_in(1 - when), 1e-6) << when << ", sleep " << sleep;
    }
  }
}

TEST(Cues, ASleeperFallsWhenItsShelfIsPulledAway) {
  TestScene scene = stack_on_shelf(1, true);
  scene.bodies[0].type = BodyType::kKinematic;
  scene.bodies[0].keys = {{0.6007, {-kUnitY, {}}}, {1, {kUnitY * -20, {}}}};
  const Baked baked = scene.bake();
  EXPECT_NEAR(baked.last("top").pose.position.y, 0.5 - fall_in(1 - 0.6007), 1e-6);
  const std::vector<Event> sleeps = baked.events(EventKind::kSleep), wakes = baked.events(EventKind::kWake);
  ASSERT_EQ(sleeps.size(), 2);
  ASSERT_EQ(wakes.size(), 2);
  EXPECT_LT(sleeps[1].time, 0.5);
  EXPECT_NEAR(wakes[1].time, 0.6007, 1.0 / 600);
}

TEST(Cues, BodiesFlyFromTheMomentThatTheyAppearWakeOrAreReleased) {
  constexpr double kWhen = 0.3004;
  TestScene scene(1);
  scene.sleep_enabled = true;
  scene.add("appears", Sphere{0.1}, {}).appear_time = kWhen;
  BodyDescription& sleeper = scene.add("wakes", Sphere{0.1}, kUnitZ);
  sleeper.asleep = true;
  sleeper.wake_time = kWhen;
  BodyDescription& thrown = scene.add("thrown", cube_of(0.1), -kUnitZ);
  thrown.type = BodyType::kKinematic;
  thrown.release_time = kWhen;
  thrown.keys = {{0, thrown.pose}, {1, {{3, 0, -1}, about_axis(kUnitY, 2)}}};
  const Baked baked = scene.bake();
  EXPECT_FALSE(baked.track("appears")[7].present);
  for (const char* name : {"appears", "thrown"}) {
    EXPECT_NEAR(baked.last(name).pose.position.y, -fall_in(1 - kWhen), 1e-9) << name;
  }
  EXPECT_NEAR(baked.last("wakes").pose.position.y, -fall_in(1 - kWhen), 1e-9);
  EXPECT_NEAR(baked.last("thrown").pose.position.x, 3, 1e-9);
  EXPECT_NEAR(baked.last("thrown").angular_velocity.y, 2, 1e-9);
}

// The greatest error in the height of a body that falls from `height` at `when`.
double error_of_fall(const Baked& baked, const std::string& name, double height, double when) {
  double worst = 0;
  const std::vector<BodySample> track = baked.track(name);
  for (std::size_t frame = 0; frame < track.size(); ++frame) {
    const double fall = fall_in(std::max(0.0, baked.time(frame) - when));
    worst = std::max(worst, std::abs(track[frame].pose.position.y - height + fall));
  }
  return worst;
}

TEST(Cues, EveryFrameShowsThemAtTheirTrueTime) {
  constexpr double kWhen = 0.3004;
  for (const Quality quality : {Quality::kDraft, Quality::kFilm}) {
    TestScene scene(0.4);
    scene.solver.quality = quality;
    scene.sleep_enabled = true;
    scene.timing.fps = {1997, 1};
    scene.add("appears", Sphere{0.1}, {}).appear_time = kWhen;
    scene.add("vanishes", Sphere{0.1}, kUnitX).vanish_time = kWhen;
    scene.add("woken", cube_of(0.2), {2, 0, 0}).asleep = true;
    scene.bodies.back().wake_time = kWhen;
    scene.add("beside", cube_of(0.2), {2.2, 0, 0}).asleep = true;
    const Baked baked = scene.bake();
    for (const char* name : {"appears", "woken", "beside"})
      EXPECT_LT(error_of_fall(baked, name, 0, kWhen), 1e-9) << name;
    for (std::size_t frame = 0; frame < baked.frames.size(); ++frame) {
      const std::vector<BodySample>& bodies = baked.frames[frame].bodies;
      const bool is_past = baked.time(frame) >= kWhen;
      ASSERT_EQ(bodies[baked.id_of("appears")].present, is_past) << frame;
      ASSERT_EQ(bodies[baked.id_of("vanishes")].present, !is_past) << frame;
      ASSERT_EQ(bodies[baked.id_of("beside")].asleep, !is_past) << frame;
    }
    for (const EventKind kind : {EventKind::kAppear, EventKind::kVanish, EventKind::kWake}) {
      ASSERT_FALSE(baked.events(kind).empty());
      for (const Event& event : baked.events(kind)) EXPECT_EQ(event.time, kWhen);
    }
  }
}

TEST(Cues, ALoadFallsTheMomentThatWhatHoldsItIsReleasedOrVanishes) {
  for (const double when : {0.6, 0.6007}) {
    TestScene scene(1);
    scene.add("hung", cube_of(0.2), {3, 0, 0});
    scene.add_fixed("hook", cube_of(0.1), {3, 1, 0}).vanish_time = when;
    scene.joints.push_back({.name = "cord", .a = 0, .b = 1, .anchor = {3, 1, 0}});
    scene.solver.integrator = Integrator::kMidpoint;  // which holds joints by kicks, as contacts are
    scene.add("anvil", cube_of(0.4), {}).mass = 100;
    BodyDescription& tray = scene.add("tray", box_of(1, 0.1, 1), kUnitY * -0.25);
    tray.type = BodyType::kKinematic;
    tray.mass = 10;
    tray.keys = {{0, tray.pose}};
    tray.release_time = when;
    const Baked baked = scene.bake();
    for (const char* name : {"hung", "anvil"}) EXPECT_LT(error_of_fall(baked, name, 0, when), 1e-6) << name << when;
  }
}

TEST(Cues, TheyReachWhatSlidesOnARestingSlab) {
  constexpr double kWhen = 0.3011;
  for (const BodyId vanishing : {0U, 1U, 3U}) {
    TestScene scene(0.6, 0);
    scene.add_fixed("plinth", box_of(4, 1, 4), kUnitY * -1.1);
    scene.add("slab", box_of(4, 0.5, 4), kUnitY * -0.35);
    scene.add("puck", cube_of(0.2), {}).velocity = kUnitX;
    scene.add("other", cube_of(0.2), kUnitZ).velocity = kUnitX;
    scene.bodies[vanishing].vanish_time = kWhen;
    scene.bodies[0].collides_with = scene.bodies[1].groups = 2;  // the pucks fall through the plinth
    const Baked baked = scene.bake();
    EXPECT_LT(error_of_fall(baked, "puck", 0, vanishing == 3 ? 9 : kWhen), 1e-5) << vanishing;
    EXPECT_NEAR(baked.last("other").pose.position.x, vanishing == 3 ? kWhen : 0.6, 1e-6);
  }
}

TEST(Cues, ABulletMeetsAWallOnlyIfItIsThereAtThatMoment) {
  // It reaches the wall at 0.0103 s and is past it at 0.0107 s, both within the step from 0.01 s.
  const auto passes = [](double BodyDescription::*cue, double when) {
    TestScene scene(0.04);
    scene.gravity = {};
    scene.add("bullet", Sphere{0.01}, {}).velocity = kUnitX * 100;
    scene.add_fixed("wall", box_of(0.02, 1, 1), kUnitX * 1.05).*cue = when;
    return scene.bake().last("bullet").pose.position.x > 1.05;
  };
  EXPECT_FALSE(passes(&BodyDescription::appear_time, 0.0102));
  EXPECT_TRUE(passes(&BodyDescription::appear_time, 0.0108));
  EXPECT_TRUE(passes(&BodyDescription::vanish_time, 0.0102));
  EXPECT_FALSE(passes(&BodyDescription::vanish_time, 0.0104));
}

TEST(Cues, ASleeperInTheAirHangsUntilTheVeryMomentOfAnImpulse) {
  TestScene scene(1);
  scene.sleep_enabled = true;
  scene.add("target", Sphere{0.1}, {}).asleep = true;
  scene.forces.push_back({.effect = Impulse{kUnitX}, .start = 0.3011});
  EXPECT_LT(error_of_fall(scene.bake(), "target", 0, 0.3011), 1e-9);
}

TEST(Cues, ABodyThatLeavesTheBoundsVanishes) {
  TestScene scene(1);
  scene.kill_bounds = Aabb{splat(-1), splat(1)};
  scene.add("ball", Sphere{0.1}, {});
  const Baked baked = scene.bake();
  EXPECT_FALSE(baked.last("ball").present);
  ASSERT_EQ(baked.events(EventKind::kLeftBounds).size(), 1);
  EXPECT_NEAR(baked.events(EventKind::kLeftBounds)[0].time, std::sqrt(2 / kGravity), 1.0 / 600);
}

TEST(Groups, BodiesCollideOnlyIfEachAcceptsTheOther) {
  TestScene scene = stack_on_shelf(1, false);
  scene.bodies[1].groups = 2;
  scene.bodies[2].collides_with = 1;
  const Baked baked = scene.bake();
  EXPECT_NEAR(baked.last("low").pose.position.y, 0.2, 1e-6);
  EXPECT_NEAR(baked.last("top").pose.position.y, 0.1, 1e-6);
}

TEST(Sleep, NeverTakesWhatIsNotHeldAtRest) {
  TestScene adrift(4), toppling(8);
  adrift.sleep_enabled = toppling.sleep_enabled = true;
  adrift.gravity = {};
  adrift.add("probe", cube_of(2), {}).velocity = {1e-6, 0, 0};
  EXPECT_NEAR(adrift.bake().last("probe").pose.position.x, 4e-6, 1e-12);
  toppling.add_ground();
  toppling.add("pole", Capsule{0.05, 1}, kUnitY * 1.05, about_axis(kUnitZ, 1e-5));
  EXPECT_NEAR(toppling.bake().last("pole").pose.position.y, 0.05, 1e-4);
}

TEST(Flight, AnOffCentreBodyTurnsAboutItsCentreOfMassOnAParabola) {
  TestScene scene(2);
  const Vec3 centre{0.3, 0.1, 0}, velocity{4, 9, 1};
  BodyDescription& body = scene.add("hammer", Shape{{{box_of(0.1, 0.2, 0.4), {centre, {}}}}}, {});
  body.velocity = velocity;
  body.angular_velocity = {0.1, 7, 0.1};
  const Baked baked = scene.bake();
  EXPECT_LT(length(to_parent(baked.last("hammer").pose, centre) - centre - velocity * 2 + kUnitY * fall_in(2)), 1e-9);
  EXPECT_NEAR(baked.report.last_energy / baked.report.first_energy, 1, 1e-9);
}

// A floor whose vertices all move by `move` in the first second.
Mesh moving_floor(const Vec3& move) {
  Mesh floor = grid_floor(10, 0.5);
  MeshAnimation animation{{0, 1}, {floor.mesh->vertices, floor.mesh->vertices}};
  for (Vec3& vertex : animation.vertices[1]) vertex += move;
  floor.animation = std::make_shared<const MeshAnimation>(std::move(animation));
  return floor;
}

TEST(DeformingMesh, LiftsAndCarriesALoadAndThrowsItWhenItStops) {
  TestScene scene(1.08, 1);
  scene.add_fixed("floor", moving_floor({0.4, 1, 0}), {});
  scene.add("load", box_of(0.6, 0.1, 0.6), kUnitY * 0.05);
  const Baked baked = scene.bake();
  EXPECT_LT(length(baked.track("load")[20].velocity - Vec3{0.4, 1, 0}), 1e-5);
  EXPECT_NEAR(baked.last("load").pose.position.y, 1.05 + 0.08 - fall_in(0.08),
              0.08 * kGravity / 600);  // a step's worth
}

TEST(DeformingMesh, StrikesASleeperAtItsOwnSpeed) {
  for (const double speed : {2.0, 100.0}) {
    TestScene scene(0.4, 0, 0.5);
    scene.gravity = {};
    scene.sleep_enabled = true;
    scene.add_fixed("floor", moving_floor(kUnitY * speed), {});
    scene.add("ball", Sphere{0.03}, {0.1, 0.5, 0.2}).asleep = true;
    EXPECT_LT(length(scene.bake().last("ball").velocity - kUnitY * (1.5 * speed)), 1e-6 * speed);
  }
}

TEST(Failure, ANumberThatStopsBeingFiniteIsReportedByBodyAndFrame) {
  TestScene scene(1);
  scene.add("calm", Sphere{1}, {});
  scene.add("rocket", Sphere{1}, kUnitX * 9).mass = 1e-9;
  scene.forces.push_back({.effect = Push{{1e305, 0, 0}}, .start = 0.1, .bodies = std::vector<BodyId>{1}});
  try {
    scene.bake();
    FAIL() << "the bake went on";
  } catch (const RunError& error) {
    EXPECT_NE(std::string(error.what()).find("\"rocket\" stopped being finite in frame 4"), std::string::npos)
        << error.what();
  }
}

}  // namespace
}  // namespace kiln::testing
