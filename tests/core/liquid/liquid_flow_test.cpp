// Liquids against closed forms and measurements.
#include "tests/core/liquid/liquid_scenes.h"

namespace kiln::testing {
namespace {

// The tank is wider than its particles' lattice, so they must first find a disorderly rest.
TEST(LiquidAtRest, KeepsItsVolumeHasHydrostaticPressureAndStaysCalm) {
  constexpr double kSpacing = 0.025, kLevel = 0.4 * 0.2 / 0.21, kSettled = 1.5;
  LiquidTest scene(3, kSpacing);
  scene.add_full_tank({0.21, 0.4, 0.2});
  double fill_error = 0, density_error = 0, pressure_error = 0;
  scene.probe([&](const SampleTime& when, const liquid::Fields& fields) {
    if (when.simulation_time < kSettled) return;
    for (const double height : {0.05, 0.1, 0.15, 0.2, 0.25}) {
      const liquid::FieldSample mean = mean_over_level(fields, {0.05, height, 0.05}, {0.16, height, 0.15});
      fill_error = std::max(fill_error, std::abs(mean.fill - 1));
      density_error = std::max(density_error, std::abs(mean.density / 1000 - 1));
      pressure_error = std::max(pressure_error, std::abs(mean.pressure / (1000 * kGravity * (kLevel - height)) - 1));
    }
  });
  EXPECT_LT(fill_error, 0.02);
  EXPECT_LT(density_error, 0.001);
  EXPECT_LT(pressure_error, 0.03);

  const Baked baked = scene.bake();
  const ParticleSample& last = last_liquid(baked);
  EXPECT_LT(root_mean_square(last.velocities), 0.005 * std::sqrt(kGravity * kLevel));
  EXPECT_NEAR(2 * average_of(last.positions).y, kLevel, kSpacing / 8);
  EXPECT_TRUE(baked.report.warnings.empty());
}

TEST(LiquidAtRest, HasItsLevelAgainAfterASplash) {
  LiquidTest scene(6, 0.02);
  scene.add_tank(0.5, 0.2);
  scene.add_fixed("post", box_of(0.04, 2, 0.04), {0.3, 1, 0.1});
  scene.fill({}, {0.2, 0.4, 0.2});
  const Baked baked = scene.bake();
  double height = 0;
  for (const Frame& frame : std::span(baked.frames).last(25)) height += average_of(frame.particles[0].positions).y / 25;
  EXPECT_NEAR(2 * height * (0.5 * 0.2 - square(0.04)) / 0.016, 1, 0.01);
  for (std::size_t f = 0; f < baked.frames.size(); ++f) EXPECT_LT(baked.energy(f), 1.001 * baked.energy(0)) << f;
  EXPECT_TRUE(baked.report.warnings.empty());
}

// Gravity leans over the tank, so its level surface starts as a wave, with omega^2 = g k tanh(k h).
TEST(LiquidSlosh, HasTheWavesPeriodAndLasts) {
  constexpr double kLength = 1, kDepth = 0.4, kLean = 0.08;
  for (const double step_rate : {120.0, 600.0}) {
    LiquidTest scene(2.8, 0.04, step_rate);
    scene.timing.fps = {100, 1};
    scene.gravity.x = kLean * kGravity;
    scene.add_full_tank({kLength, kDepth, 0.24});
    const Baked baked = scene.bake();
    std::vector<double> offsets, passes, extremes{0};
    for (const Frame& frame : baked.frames)
      offsets.push_back(average_of(frame.particles[0].positions).x - kLength / 2 - kLean / (12 * kDepth));
    for (std::size_t f = 1; f < offsets.size(); ++f) {
      if (offsets[f] * offsets[f - 1] < 0) {
        passes.push_back(baked.time(f) - 0.01 * offsets[f] / (offsets[f] - offsets[f - 1]));
        extremes.push_back(0);
      }
      extremes.back() = std::max(extremes.back(), std::abs(offsets[f]));
    }
    ASSERT_EQ(passes.size(), 5U);
    const double period = 2 * kPi / std::sqrt(kGravity * kPi / kLength * std::tanh(kPi * kDepth / kLength));
    EXPECT_NEAR(passes[4] - passes[2], period, 0.02 * period) << step_rate;
    EXPECT_NEAR((extremes[3] + extremes[4]) / (extremes[1] + extremes[2]), 0.99, 0.06) << step_rate;
  }
}

// J. C. Martin and W. J. Moyce, "An experimental study of the collapse of liquid columns on a rigid horizontal plane",
// Phil. Trans. R. Soc. A 244 (1952), figure 3: a column a = 2.25 inches wide and twice as high. The figures are as
// PySPH read them off that plot, in pysph/examples/db_exp_data.py of github.com/pypr/pysph.
TEST(LiquidDamBreak, HasTheFrontThatMartinAndMoyceMeasured) {
  // t sqrt(2 g / a), and the front's distance from the back wall over a.
  const std::pair<double, double> measured[] = {{0.832, 1.217},  {1.219, 1.474},  {1.997, 2.292}, {2.547, 2.995},
                                                {3.345, 4.134},  {4.034, 4.944},  {4.418, 5.881}, {5.091, 6.980},
                                                {5.685, 7.945},  {6.306, 8.966},  {6.822, 9.986}, {7.439, 10.963},
                                                {8.031, 11.977}, {8.633, 13.005}, {9.237, 13.970}};
  constexpr double kWidth = 0.05715, kSpacing = kWidth / 8, kFrameRate = 200;
  LiquidTest scene(0.51, kSpacing, kFrameRate);
  scene.timing.fps = {200, 1};
  scene.add_tank(20 * kWidth, kWidth);
  scene.fill({}, {kWidth, 2 * kWidth, kWidth});
  const Baked baked = scene.bake();
  const auto front_in = [&](std::size_t frame) {
    return (bounds_of(baked.frames.at(frame).particles[0].positions).high.x + kSpacing / 2) / kWidth;
  };
  for (const auto& [time, front] : measured) {
    const double frame = kFrameRate * time / std::sqrt(2 * kGravity / kWidth), share = frame - std::floor(frame);
    const auto before = static_cast<std::size_t>(frame);
    EXPECT_NEAR((1 - share) * front_in(before) + share * front_in(before + 1), front, 0.15 * front) << time;
  }
  EXPECT_TRUE(baked.report.warnings.empty());
}

// K. M. T. Kleefsman and others, "A Volume-of-Fluid based simulation method for wave impact problems", J. Comput. Phys.
// 206 (2005): the gauges P1 and P3 on the face of a box. The figures are as PySPH read them off its plots.
TEST(LiquidDamBreak, HasThePressuresThatKleefsmanMeasured) {
  LiquidTest scene(0.75, 0.03, 600);
  scene.timing.fps = {100, 1};
  scene.add_tank(3.22, 1);
  scene.add_fixed("box", box_of(0.161, 0.161, 0.403), {2.476, 0.0805, 0.5});
  scene.fill({}, {1.228, 0.55, 1});
  std::vector<double> low, high;
  scene.probe([&](const SampleTime& /*when*/, const liquid::Fields& fields) {
    low.push_back(fields.at({2.3955, 0.021, 0.475}).pressure);
    high.push_back(fields.at({2.3955, 0.101, 0.475}).pressure);
  });
  EXPECT_NEAR(std::ranges::max(low), 10'900, 0.2 * 10'900);
  for (const auto& [frame, pressure] : {std::pair{55, 5'830.0}, {65, 4'190.0}, {75, 3'700.0}})
    EXPECT_NEAR(low[frame], pressure, 0.2 * pressure) << frame;
  // The upper gauge reads low, as the manual's benchmarks say: by a third at its peak of 6.6 kPa, and less after that.
  for (const auto& [frame, pressure] : {std::pair{60, 4'190.0}, {67, 3'690.0}, {75, 3'730.0}})
    EXPECT_NEAR(high[frame], pressure, 0.25 * pressure) << frame;
}

// Between plates that are h apart, the middle falls at g h^2 / 8 nu.
TEST(LiquidViscosity, GivesPoiseuillesFlowBetweenTwoPlates) {
  constexpr double kGap = 0.08;
  for (const double viscosity : {20.0, 2000.0}) {
    LiquidTest scene(0.2, 0.01, 200);
    scene.water().viscosity = viscosity;
    scene.add_fixed("left", Plane{}, {}, about_axis_degrees(kUnitZ, -90));
    scene.add_fixed("right", Plane{}, {kGap, 0, 0}, about_axis_degrees(kUnitZ, 90));
    scene.fill({0, -0.15, -0.12}, {kGap, 0.15, 0.12});
    double middle = 0, quarter = 0;
    scene.probe([&](const SampleTime& /*when*/, const liquid::Fields& fields) {
      middle = -fields.at({kGap / 2, -0.02, 0}).velocity.y;
      quarter = -fields.at({kGap / 4, -0.02, 0}).velocity.y;
    });
    const double expected = kGravity * square(kGap) / (8 * viscosity / 1000);
    EXPECT_NEAR(middle / expected, 1, 0.05) << viscosity;
    EXPECT_NEAR(quarter / expected, 0.75, 0.04) << viscosity;
  }
}

TEST(LiquidTension, RoundsACubeIntoABall) {
  constexpr double kEdge = 0.01, kSpacing = 0.001;
  LiquidTest scene(0.12, kSpacing);
  scene.gravity = {};
  scene.water().surface_tension = 0.072;
  scene.water().viscosity = 0.05;
  scene.water().has_surface = true;
  scene.fill(splat(-kEdge / 2), splat(kEdge / 2));
  const Baked baked = scene.bake();
  ASSERT_FALSE(last_liquid(baked).surface.vertices.empty());
  for (const Vec3& vertex : last_liquid(baked).surface.vertices)
    ASSERT_NEAR(length(vertex), kEdge * std::cbrt(3 / (4 * kPi)), kSpacing / 2);
}

TEST(LiquidTension, GivesADropLaplacesPressure) {
  constexpr double kRadius = 0.006, kTension = 0.05;
  LiquidTest scene(0.16, 0.001);
  scene.gravity = {};
  scene.water().surface_tension = kTension;
  scene.water().viscosity = 0.05;
  scene.water().fills.push_back({shape_of(Sphere{kRadius})});
  double pressure = 0;
  scene.probe([&](const SampleTime& /*when*/, const liquid::Fields& fields) { pressure = fields.at({}).pressure; });
  EXPECT_NEAR(pressure * kRadius / (2 * kTension), 1, 0.08);
}

// Rayleigh's slowest mode has an angular frequency of sqrt(8 sigma / rho R^3).
TEST(LiquidTension, MakesALongDropWobbleWithRayleighsPeriod) {
  constexpr double kSpacing = 0.001, kTension = 0.072;
  LiquidTest scene(0.24, kSpacing, 200);
  scene.timing.fps = {200, 1};
  scene.gravity = {};
  scene.water().surface_tension = kTension;
  scene.water().fills.push_back({shape_of(Capsule{0.006, 0.002})});
  const Baked baked = scene.bake();
  std::vector<double> stretches, flattest;
  for (const Frame& frame : baked.frames) {
    double& stretch = stretches.emplace_back();
    for (const Vec3& point : frame.particles[0].positions) stretch += 3 * square(point.y) - length_squared(point);
  }
  for (std::size_t f = 1; f + 1 < stretches.size(); ++f) {
    if (stretches[f] < std::min(stretches[f - 1], stretches[f + 1])) flattest.push_back(baked.time(f));
  }
  ASSERT_EQ(flattest.size(), 2U);
  const double radius = kSpacing * std::cbrt(3 * static_cast<double>(last_liquid(baked).ids.size()) / (4 * kPi));
  const double period = 2 * kPi / std::sqrt(8 * kTension / (1000 * radius * square(radius)));
  EXPECT_NEAR(flattest[1] - flattest[0], period, 0.1 * period);
}

TEST(LiquidMixture, OilRisesThroughWater) {
  LiquidTest scene(4, 0.025);
  scene.own->liquids.push_back({.name = "oil", .density = 600, .viscosity = 0.05, .has_surface = false});
  scene.add_tank(0.3, 0.15);
  scene.fill({}, {0.15, 0.2, 0.15}, 1);
  scene.fill({0.15, 0, 0}, {0.3, 0.2, 0.15});
  const Baked baked = scene.bake();
  EXPECT_NEAR(average_of(last_liquid(baked, 0).positions).y, 0.05, 0.0125);
  EXPECT_NEAR(average_of(last_liquid(baked, 1).positions).y, 0.15, 0.0125);
}

TEST(LiquidInflow, PoursItsAreaTimesItsSpeedAndDrainsAtTheKillBounds) {
  LiquidTest scene(0.8, 0.02);
  scene.water().inflows.push_back({{0, 1, 0}, {2, 0, 0}, kUnitZ, 0.12, 0.12, /*round=*/true, 0.1, 0.3});
  scene.kill_bounds = Aabb{{-5, 0.1, -5}, splat(5)};
  const Baked baked = scene.bake();
  EXPECT_TRUE(baked.frames[2].particles[0].ids.empty());
  const ParticleSample& jet = baked.frames[10].particles[0];  // at 0.4 s
  EXPECT_NEAR(static_cast<double>(jet.ids.size()) * 8e-6 / (kPi * square(0.06) * 2 * 0.2), 1, 0.02);
  EXPECT_NEAR(average_of(jet.positions).x, 2 * 0.2, 0.005);
  EXPECT_NEAR(average_of(jet.velocities).y, -kGravity * 0.2, 0.05);
  EXPECT_TRUE(last_liquid(baked).ids.empty());
}

// Its area times its speed is constant.
TEST(LiquidInflow, AStreamStaysWholeAndNarrowsAsItFalls) {
  constexpr double kRadius = 0.06, kSpacing = 0.015;
  LiquidTest scene(0.48, kSpacing);
  scene.water().inflows.push_back({{}, {0, -1, 0}, kUnitX, 2 * kRadius, 2 * kRadius, /*round=*/true});
  std::vector<Vec3> points = last_liquid(scene.bake()).positions;
  for (const double depth : {0.3, 0.6, 0.9}) {
    double squares = 0, count = 0;
    for (const Vec3& point : points) {
      if (std::abs(point.y + depth) > 0.1) continue;
      squares += square(point.x) + square(point.z);
      ++count;
    }
    EXPECT_NEAR(std::sqrt(2 * squares / count) / kRadius * std::pow(1 + 2 * kGravity * depth, 0.25), 1, 0.1) << depth;
  }
  std::ranges::sort(points, {}, &Vec3::y);
  for (std::size_t i = 50; i < points.size(); ++i) ASSERT_LT(points[i].y - points[i - 1].y, kSpacing) << points[i].y;
}

TEST(LiquidFields, AreFullWithinHalfFullAtTheSurfaceAndEmptyBeyond) {
  LiquidTest scene(0.04, 0.1, 100);
  scene.gravity = {};
  scene.fill({}, splat(1)).velocity = {0, 0, 2.5};
  scene.add_fixed("sheet", grid_floor(1, 4), {1, 0, 0}, about_axis_degrees(kUnitZ, 90));
  int samples = 0;
  scene.probe([&](const SampleTime& when, const liquid::Fields& fields) {
    const double z = 0.5 + 2.5 * when.simulation_time;
    const liquid::FieldSample inside = fields.at({0.43, 0.51, z});
    EXPECT_NEAR(inside.fill, 1, 0.01);
    EXPECT_NEAR(inside.density, 1000, 1);
    EXPECT_NEAR(length(inside.velocity - Vec3{0, 0, 2.5}), 0, 1e-3);
    EXPECT_NEAR(fields.at({0.5, 0.5, z + 0.5}).fill, 0.5, 0.02);
    EXPECT_EQ(fields.at({0.5, 0.5, z + 0.7}).fill, 0);
    EXPECT_EQ(fields.at({1.02, 0.5, z}).fill, 0) << "just behind the sheet";
    EXPECT_GT(fields.at({1, 0.5, z}).fill, 0.4) << "on the sheet";
    ++samples;
  });
  EXPECT_EQ(samples, 2);
}

}  // namespace
}  // namespace kiln::testing
