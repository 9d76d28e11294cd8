// Liquids and rigid bodies, each acting on the other.
#include "tests/core/liquid/liquid_scenes.h"

namespace kiln::testing {
namespace {

// The mean over the last second.
double late_height(const Baked& baked, const std::string& name) {
  const std::vector<BodySample> track = baked.track(name);
  double sum = 0;
  for (std::size_t f = track.size() - 25; f < track.size(); ++f) sum += track[f].pose.position.y;
  return sum / 25;
}

TEST(LiquidBuoyancy, ABoxFloatsAsDeepAsItsDensitySays) {
  constexpr double kSpacing = 0.025, kTank = 0.4, kDepth = 0.2, kSide = 0.25, kHeight = 0.15;
  for (const double share : {0.5, 0.1}) {
    LiquidTest scene(2.4, kSpacing);
    scene.add_full_tank({kTank, kDepth, kTank});
    const double volume = kSide * kSide * kHeight;
    scene.add("box", box_of(kSide, kHeight, kSide), {0.2, kDepth + kHeight / 2, 0.2}).mass = 1000 * share * volume;
    const Baked baked = scene.bake();
    const double level = kDepth + share * volume / square(kTank);
    EXPECT_NEAR(level - (late_height(baked, "box") - kHeight / 2), share * kHeight, kSpacing / 2) << share;
    EXPECT_LT(length(baked.last("box").velocity), 0.05) << share;
    EXPECT_TRUE(baked.report.warnings.empty());
  }
}

TEST(LiquidBuoyancy, LightBodiesOfEveryShapeLeaveTheBed) {
  constexpr double kRadius = 0.075, kDepth = 0.3;
  for (const Specimen& specimen : specimens(kRadius)) {
    LiquidTest scene(0.8, 0.03);
    scene.materials[0].density = 400;
    scene.add_full_tank({0.3, kDepth, 0.3});
    scene.add("body", specimen.shape, {0.15, kRadius, 0.15});
    const double height = scene.bake().last("body").pose.position.y;
    EXPECT_GT(height, kDepth - kRadius) << specimen.name;
  }
}

// The pressure on its top is 10 to 15 times the difference between its weight and its buoyancy.
TEST(LiquidBuoyancy, ACrateOnADeepBedRisesOnlyIfItIsLighterThanTheLiquid) {
  const auto rise = [](double density) {
    LiquidTest scene(0.8, 0.03);
    scene.materials[0].density = density;
    scene.add_full_tank({0.33, 0.6, 0.33});
    scene.add("crate", cube_of(0.15), {0.165, 0.075, 0.165}, about_axis_degrees(kUnitY, 20));
    return scene.bake().last("crate").pose.position.y - 0.075;
  };
  EXPECT_GT(rise(800), 0.15);
  EXPECT_GT(rise(920), 0.03);
  EXPECT_LT(rise(1080), 0.001);
  EXPECT_LT(rise(1300), 0.001);
}

// The cup and the stool have walls and legs that are thinner than the spacing, so their volumes are not resolved.
TEST(LiquidBuoyancy, ABodyOfAnyShapeSinksOrRisesIfItsDensityDiffersByAFewHundredths) {
  constexpr double kRadius = 0.06, kStart = 0.25;
  for (const Specimen& specimen : specimens(kRadius)) {
    if (specimen.name == "cup" || specimen.name == "stool") continue;
    for (const double sign : {-1.0, 1.0}) {
      LiquidTest scene(0.8, 0.025);
      scene.materials[0].density = 1000 - sign * 70;
      scene.add_full_tank({0.25, 0.5, 0.25});
      scene.add("body", specimen.shape, {0.125, kStart, 0.125}, about_axis_degrees(normalized(Vec3{1, 2, 3}), 25));
      EXPECT_GT(sign * (scene.bake().last("body").pose.position.y - kStart), 0.03) << specimen.name << sign;
    }
  }
}

TEST(LiquidBuoyancy, ARubberBallComesToRestOnTheBed) {
  LiquidTest scene(3, 0.025, 600);
  scene.materials[0].density = 1100;
  scene.add_full_tank({0.3, 0.4, 0.3});
  scene.add("ball", Sphere{0.06}, {0.15, 0.26, 0.15});
  const std::vector<BodySample> track = scene.bake().track("ball");
  for (std::size_t f = 40; f < track.size(); ++f) ASSERT_NEAR(track[f].pose.position.y, 0.06, 0.003) << f;
}

TEST(LiquidBuoyancy, ABoatOfSheetsWithNoThicknessFloatsDry) {
  constexpr double kSpacing = 0.025, kDraught = 0.075;
  LiquidTest scene(2, kSpacing);
  scene.add_full_tank({0.4, 0.15, 0.4});
  BodyDescription& boat = scene.add("boat", open_box_of({0.25, 0.2, 0.25}), {0.2, 0.15, 0.2});
  boat.mass = 1000 * square(0.25) * kDraught;
  boat.centre_of_mass = Vec3{0, 0.03, 0};
  boat.inertia = diagonal(splat(*boat.mass * 0.01));
  const Baked baked = scene.bake();
  const double level = 0.15 + kDraught * square(0.25 / 0.4);
  EXPECT_NEAR(level - late_height(baked, "boat"), kDraught, kSpacing / 2);
  EXPECT_EQ(count_within(baked.frames.back(), baked.last("boat").pose, {0.25, 0.2, 0.25}), 0U);
}

TEST(LiquidCoupling, KeepsMomentumWhenItStrikesAFreeBody) {
  for (const double mass : {0.2, 8.0}) {
    LiquidTest scene(0.6, 0.025);
    scene.gravity = {};
    scene.fill(splat(-0.1), splat(0.1)).velocity = {2, 0, 0};  // 8 kg
    scene.add("plate", box_of(0.05, 0.3, 0.3), {0.2, 0.03, 0}).mass = mass;
    const Baked baked = scene.bake();
    const Vec3 of_plate = baked.last("plate").velocity * mass;
    EXPECT_LT(length(of_plate + average_of(last_liquid(baked).velocities) * 8 - Vec3{16, 0, 0}), 0.01 * 16) << mass;
    EXPECT_GT(of_plate.x / mass, 0.5) << mass;
    for (std::size_t f = 0; f < baked.frames.size(); ++f) EXPECT_LT(baked.energy(f), 1.001 * baked.energy(0)) << f;
  }
}

TEST(LiquidCoupling, ALightTubFullOfWaterStandsStill) {
  LiquidTest scene(2, 0.025);
  scene.add_ground();
  scene.add("tub", cup_of(0.17, 0.3, 0.02), {0, 0.15, 0}).mass = 0.3;
  scene.fill({-0.1, 0.02, -0.1}, {0.1, 0.27, 0.1});  // 10 kg
  const Baked baked = scene.bake();
  EXPECT_LT(baked.drift(), 0.005);
  EXPECT_GT(bounds_of(last_liquid(baked).positions).low.y, 0.02);
}

TEST(LiquidWalls, ASheetWithNoThicknessStopsLiquidAtAnySpeed) {
  for (const double speed : {3.0, 100.0}) {
    LiquidTest scene(0.12, 0.025, 25);
    scene.add_fixed("sheet", grid_floor(8, 10), {}, about_axis_degrees(kUnitZ, 20));
    scene.fill({-0.1, 0.1, -0.1}, {0.1, 0.3, 0.1}).velocity = {0, -speed, 0};
    const Baked baked = scene.bake();
    const Vec3 normal = rotate(about_axis_degrees(kUnitZ, 20), kUnitY);
    ASSERT_EQ(last_liquid(baked).ids.size(), 512U);
    for (const Vec3& position : last_liquid(baked).positions) ASSERT_GT(dot(normal, position), 0) << speed;
  }
}

TEST(LiquidWalls, AShakenJarOfSheetsLosesNothing) {
  const Vec3 size{0.2, 10, 0.2};  // too tall to splash out of
  LiquidTest scene(0.6, 0.025);
  BodyDescription& jar = scene.add("jar", open_box_of(size), {});
  jar.type = BodyType::kKinematic;
  for (int k = 0; k <= 10; ++k)
    jar.keys.push_back({0.1 * k, {{0.2 * (k % 2), 0, 0}, about_axis_degrees(kUnitY, 40.0 * k)}});
  scene.fill({-0.1, 0, -0.1}, {0.1, 0.2, 0.1});
  const Baked baked = scene.bake();
  EXPECT_EQ(count_within(baked.frames.back(), baked.last("jar").pose, size), 512U);
}

TEST(LiquidWalls, PressureDoesNotReachThroughAThinWall) {
  LiquidTest scene(1, 0.025);
  scene.add_tank(0.3, 0.15);
  scene.add_fixed("divider", box_of(0.001, 1, 1), {0.15, 0, 0});
  scene.fill({}, {0.15, 0.3, 0.15});
  scene.fill({0.15, 0, 0}, {0.3, 0.1, 0.15});
  const Baked baked = scene.bake();
  const ParticleSample &first = baked.frames[0].particles[0], &last = last_liquid(baked);
  for (std::size_t i = 0; i < first.ids.size(); ++i) ASSERT_EQ(first.positions[i].x < 0.15, last.positions[i].x < 0.15);
  double deep = 0, shallow = 0;
  scene.probe([&](const SampleTime& /*when*/, const liquid::Fields& fields) {
    deep = mean_over_level(fields, {0.14, 0.04, 0.03}, {0.149, 0.04, 0.12}).pressure / (1000 * kGravity);
    shallow = mean_over_level(fields, {0.151, 0.04, 0.03}, {0.16, 0.04, 0.12}).pressure / (1000 * kGravity);
  });
  EXPECT_NEAR(deep, 0.26, 0.0125);
  EXPECT_NEAR(shallow, 0.06, 0.0125);
}

TEST(LiquidWalls, APistonThatLeavesNoRoomIsReported) {
  LiquidTest scene(0.2, 0.025);
  scene.add_full_tank(splat(0.15));
  BodyDescription& piston = scene.add("piston", cube_of(1), {0, 0.65, 0});
  piston.type = BodyType::kKinematic;
  piston.keys = {{0, {{0, 0.65, 0}}}, {0.2, {{0, 0.62, 0}}}};
  const Baked baked = scene.bake();
  EXPECT_TRUE(baked.warns("liquid_compressed"));
}

TEST(LiquidBits, AreTheSameWithAnyThreadsAndAfterResuming) {
  LiquidTest scene(0.32, 0.02, 60);
  scene.water().has_surface = true;
  scene.water().surface_tension = 0.07;
  scene.own->liquids.push_back({.name = "syrup", .density = 1400, .viscosity = 30});
  scene.own->liquids[1].inflows.push_back({{0.3, 0.3, 0.1}, {0, -1, 0}, kUnitX, 0.06, 0.06});
  scene.add_tank(0.5, 0.2);
  scene.fill({}, {0.24, 0.26, 0.2});
  scene.add("box", cube_of(0.08), {0.3, 0.04, 0.1}).mass = 0.1;

  SavedBake saved;
  const auto save_once = [&](const Pause& pause) {
    if (saved.run.empty() && pause.simulated_seconds > 0.21) saved.run = pause.save();
  };
  const Baked whole = scene.bake({.threads = 1, .on_pause = save_once});
  ASSERT_GT(whole.drift(), 0.05);
  saved.frame = [&](std::int64_t sample) { return whole.frames.at(sample); };
  for (const Baked& other :
       {scene.bake({.threads = 2}), scene.bake({.threads = 5}), scene.bake({.threads = 1, .resume = &saved})}) {
    ASSERT_EQ(other.frames.size(), whole.frames.size());
    for (std::size_t f = 0; f < whole.frames.size(); ++f) {
      ASSERT_TRUE(other.frames[f].particles == whole.frames[f].particles) << f;
      ASSERT_TRUE(other.frames[f].bodies == whole.frames[f].bodies) << f;
    }
  }
}

}  // namespace
}  // namespace kiln::testing
