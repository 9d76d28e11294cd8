// Impacts fall at their true time and obey Newton's law, and overlap is dealt with gently.
#include <gtest/gtest.h>

#include "tests/core/support/specimens.h"

namespace kiln::testing {
namespace {

// Of something dropped from `drop` at time 0.
double bouncing_height(double drop, double restitution, double time) {
  double landing = std::sqrt(2 * drop / kGravity), speed = kGravity * landing;
  if (time < landing) return drop - kGravity * time * time / 2;
  for (speed *= restitution; speed > 1e-6; speed *= restitution) {
    const double flown = time - landing;
    if (flown < 2 * speed / kGravity) return flown * (speed - kGravity * flown / 2);
    landing += 2 * speed / kGravity;
  }
  return 0;
}

double bounce_error(const Shape& shape, double restitution, double step_rate, const Primitive& floor = Plane{}) {
  TestScene scene(3, 0.5, restitution);
  scene.solver.step_rate = step_rate;
  scene.add("body", shape, {0.03, 1.1, 0.02});
  scene.add_fixed("floor", floor, {});
  const Baked baked = scene.bake();
  double error = 0;
  for (std::size_t f = 0; f < baked.frames.size(); ++f) {
    const Vec3 expected{0.03, 0.1 + bouncing_height(1, restitution, baked.time(f)), 0.02};
    error = std::max(error, length(baked.frames[f].bodies[0].pose.position - expected));
  }
  return error;
}

TEST(Bounces, KeepTimeAtAnyStepRateAndDieAway) {
  for (const double rate : {120, 600, 2400}) {
    EXPECT_LT(bounce_error(shape_of(Sphere{0.1}), 1, rate), 1e-6) << rate;
    EXPECT_LT(bounce_error(shape_of(Sphere{0.1}), 0.6, rate), 1e-5) << rate;
  }
}

TEST(Bounces, OfABodyThatLandsFlatGoStraightUp) {
  for (const Specimen& specimen : specimens(0.1)) {
    EXPECT_LT(bounce_error(specimen.shape, 0.5, 600), 1e-4) << specimen.name;
    EXPECT_LT(bounce_error(specimen.shape, 0.5, 600, grid_floor(8, 0.13)), 1e-4) << specimen.name << " on a mesh";
  }
}

TEST(Impacts, StrikeACoinThatLandsFlatWithOnlyItsRimOverAnEdge) {
  TestScene scene(0.4);
  const Quat between_samples = about_axis_degrees(kUnitY, 11.25);
  scene.add("coin", Cylinder{0.1, 0.01}, {0.599, 0.2, 0}, between_samples);
  scene.add_fixed("table", cube_of(1), kUnitY * -0.5);
  const Baked baked = scene.bake();
  EXPECT_GT(length(baked.last("coin").angular_velocity), 1);
  EXPECT_LT(deepest_overlap(baked).share, 4e-4);
}

TEST(Bounces, OfAnElasticTumblerKeepItsEnergy) {
  RandomStream random(2);
  for (const Specimen& specimen : specimens(0.2)) {
    TestScene scene(5, 0, 1);
    scene.add_ground();
    scene.add("body", specimen.shape, kUnitY * 1.5, any_rotation(random)).angular_velocity = any_point(random) * 5;
    const Baked baked = scene.bake();
    EXPECT_NEAR(baked.report.last_energy / baked.report.first_energy, 1, 1e-4) << specimen.name;
  }
}

TEST(Impacts, KeepMomentumAndAddNoEnergy) {
  RandomStream random(3);
  const std::vector<Specimen> all = specimens(0.2);
  for (std::size_t i = 0; i < all.size() * all.size(); ++i) {
    TestScene scene(0.4, random.between(0, 1), random.between(0, 1));
    scene.gravity = {};
    scene.add("a", all[i % all.size()].shape, {}, any_rotation(random)).mass = 1;
    BodyDescription& b =
        scene.add("b", all[i / all.size()].shape, kUnitX + any_point(random) * 0.1, any_rotation(random));
    b.mass = 3;
    b.velocity = {-6, 0, 0};
    b.angular_velocity = any_point(random) * 10;
    const Baked baked = scene.bake();
    EXPECT_LT(baked.last("a").velocity.x, -0.01) << i;
    EXPECT_LT(length(baked.last("a").velocity + baked.last("b").velocity * 3 - Vec3{-18, 0, 0}), 1e-9) << i;
    EXPECT_LT(largest_energy_rise(baked), 1e-6 * baked.energy(0)) << i;
    EXPECT_LT(deepest_overlap(baked).share, 4e-4) << i;
  }
}

TEST(Impacts, SendABallOffAlongTheLineOfCentres) {
  TestScene scene(0.4, 0, 0.8);
  scene.gravity = {};
  scene.add("cue", Sphere{0.05}, {-0.7, 0.06, 0}).velocity = {9, 0, 0};
  scene.add("red", Sphere{0.05}, {});
  EXPECT_LT(length(scene.bake().last("red").velocity - Vec3{0.8, -0.6, 0} * (9 * 0.8 * 0.9)), 1e-5);
}

TEST(Impacts, PassAlongARowToItsLastBall) {
  for (const auto& [count, gap] :
       {std::pair(5, 0.0), std::pair(5, 1e-4), std::pair(5, 2e-3), std::pair(50, 0.0), std::pair(50, 1e-4)}) {
    TestScene scene(0.4, 0, 1);
    scene.add_ground();
    for (int i = 0; i < count; ++i)
      scene.add(std::to_string(100 + i), Sphere{0.05}, {i == 0 ? -0.13 : i * (0.1 + gap), 0.05, 0});
    scene.bodies[1].velocity = {2, 0, 0};
    const Baked baked = scene.bake();
    for (int i = 0; i < count; ++i) {
      ASSERT_NEAR(baked.last(std::to_string(100 + i)).velocity.x, i == count - 1 ? 2 : 0, 1e-4)
          << i << " of " << count << ", gap " << gap;
    }
  }
}

TEST(Impacts, WakeASleepingRowInTimeToMeetItsWholeMass) {
  TestScene scene(0.4, 0);
  scene.sleep_enabled = true;
  scene.add_ground();
  for (int i = 0; i < 7; ++i) scene.add(std::to_string(i), cube_of(0.4), {0.4 * i, 0.2, 0}).asleep = true;
  scene.add("ram", cube_of(0.4), {-1, 0.2, 0}).velocity = {8, 0, 0};
  EXPECT_NEAR(scene.bake().last("6").pose.position.x, 2.4 + (0.4 - 0.6 / 8), 1e-6);
}

TEST(Impacts, AreReportedWithTheirTimePointAndImpulse) {
  for (const double restitution : {0.0, 0.5}) {
    TestScene scene(0.6, 0, restitution);
    scene.add("ball", Sphere{0.1}, {2, 1.1, 3}).mass = 4;
    scene.add_ground();
    const std::vector<Event> impacts = scene.bake().events(EventKind::kImpact);
    const double speed = std::sqrt(2 * kGravity);
    ASSERT_EQ(impacts.size(), 1);
    EXPECT_NEAR(impacts[0].time, speed / kGravity, 1e-6);
    EXPECT_NEAR(impacts[0].impulse, 4 * speed * (1 + restitution), 1e-4);
    EXPECT_NEAR(impacts[0].speed, speed, 1e-5);
    EXPECT_LT(length(impacts[0].point - Vec3{2, 0, 3}), 1e-6);
    EXPECT_LT(length(impacts[0].normal + kUnitY), 1e-9);
  }
}

TEST(Overlap, AtTheStartIsListedAndPartedWithNoSpeed) {
  for (const Specimen& specimen : specimens(0.2)) {
    TestScene scene(1, 0.5, 0.5);
    scene.gravity = {};
    scene.add("block", cube_of(1), kUnitY * -0.5);
    scene.add("sunk", specimen.shape, kUnitY * 0.16);
    const Baked baked = scene.bake();
    ASSERT_EQ(baked.report.start_overlaps.size(), 1) << specimen.name;
    EXPECT_NEAR(baked.report.start_overlaps[0].depth, 0.04, 1e-6) << specimen.name;
    EXPECT_NEAR(baked.last("sunk").pose.position.y - baked.last("block").pose.position.y, 0.7, 2e-4) << specimen.name;
    EXPECT_LT(baked.report.last_energy, 1e-12) << specimen.name;
  }
}

TEST(Overlap, UnderAKeyedPressStaysBoundedAndNamesBothBodies) {
  for (std::size_t i = 0; i < 24; ++i) {
    const Specimen specimen = specimens(0.2)[i % 8];
    SCOPED_TRACE(i);
    const Quat tilt = about_axis(kUnitZ, i >= 16 && !specimen.rolls ? 0.05 : 0);
    TestScene scene(1.2, 0.5, i / 8 == 1 ? 0.3 : 0);
    scene.add_ground();
    scene.add("victim", specimen.shape, kUnitY * 0.2);
    BodyDescription& press = scene.add("press", cube_of(2), {});
    press.type = BodyType::kKinematic;
    press.keys = {{0, {kUnitY * 1.5, tilt}}, {0.5, {kUnitY * 1.2, tilt}}, {1, {kUnitY * 1.5, tilt}}};
    const Baked baked = scene.bake();
    const auto names_both = [](const Warning& w) { return w.kind == "crushed" && w.a == 1 && w.b == 2; };
    EXPECT_TRUE(std::any_of(baked.report.warnings.begin(), baked.report.warnings.end(), names_both)) << specimen.name;
    for (const BodySample& sample : baked.track("victim")) {
      ASSERT_LT(length(sample.velocity), 1) << specimen.name;
      ASSERT_GT(sample.pose.position.y, 0.19) << specimen.name;
    }
  }
}

}  // namespace
}  // namespace kiln::testing
