// Bodies at rest show no gap, do not creep, and fall asleep.
#include <gtest/gtest.h>

#include "core/run/settle/settle.h"
#include "tests/core/support/specimens.h"

namespace kiln::testing {
namespace {

bool all_asleep(const Baked& baked) { return baked.report.awake_at_end == 0; }

void expect_rest(TestScene scene, const std::string& what, double limit = 1e-6) {
  EXPECT_LT(scene.bake().drift(), limit) << what;
  scene.sleep_enabled = true;
  EXPECT_TRUE(all_asleep(scene.bake())) << what;
}

void expect_sound_pile(const Baked& baked) {
  const Overlap overlap = deepest_overlap(baked);
  EXPECT_LT(overlap.share, 4e-4) << overlap.where;
  EXPECT_LT(largest_energy_rise(baked), 1e-5 * baked.energy(0));
  EXPECT_TRUE(all_asleep(baked));
  for (const Warning& warning : baked.report.warnings) ADD_FAILURE() << warning.message;
}

TEST(Resting, EveryShapeLandsOnEveryFlatTopWithNoGap) {
  const std::vector<Specimen> tops{{"plane", shape_of(Plane{})},
                                   {"box", {{{cube_of(2), {-kUnitY, {}}}}}},
                                   {"cylinder", {{{Cylinder{1, 1}, {-kUnitY, {}}}}}},
                                   {"hull", {{{prism_of(7, 1, 2), {-kUnitY, {}}}}}},
                                   {"mesh", shape_of(grid_floor(8, 0.25))}};
  for (const Specimen& top : tops) {
    for (const Specimen& specimen : specimens(0.2)) {
      TestScene scene(0.8);
      scene.sleep_enabled = true;
      scene.add("base", top.shape, {}).type = BodyType::kStatic;
      scene.add("load", specimen.shape, {0.13, 0.25, 0.07}, about_axis(kUnitY, 0.3));
      const Baked baked = scene.bake();
      EXPECT_LT(length(baked.last("load").pose.position - Vec3{0.13, 0.2, 0.07}), 1e-6)
          << specimen.name << " on " << top.name;
      EXPECT_TRUE(all_asleep(baked)) << specimen.name << " on " << top.name;
    }
  }
}

TEST(Resting, AHullWithTinyBevelsFallsAsleep) {
  constexpr double kBevel = 1e-4;
  for (int index = 0; index < 24; ++index) {
    RandomStream random(3, index);
    std::vector<Vec3> points;
    for (int corner = 0; corner < 24; ++corner) {
      Vec3 point = Vec3{0.1, 0.15, 0.2} - splat(kBevel) + any_point(random) * (index % 2 * 0.3 * kBevel);
      point[corner / 8] += kBevel;
      points.push_back(times(point, {corner % 2 * 2 - 1.0, (corner & 2) - 1.0, (corner & 4) * 0.5 - 1}));
    }
    TestScene scene(4);
    scene.solver.quality = index < 20 ? Quality::kDraft : Quality::kFilm;
    scene.sleep_enabled = true;
    scene.add_ground();
    scene.add("block", hull_of(points), {0, 0.5, 0}, any_rotation(random));
    EXPECT_TRUE(all_asleep(scene.bake())) << index;
  }
}

TEST(Resting, LikeShapesStackExactlyOnEachOther) {
  for (const Specimen& specimen : specimens(0.2)) {
    if (specimen.rolls) continue;
    for (const double shift : {0.0, 0.01}) {
      TestScene scene(1);
      scene.add_ground();
      for (int i = 0; i < 4; ++i) {
        scene.add(std::to_string(i), specimen.shape, {shift * i, 0.2 + 0.4 * i, 0}, about_axis(kUnitY, 20 * shift * i));
      }
      expect_rest(scene, specimen.name + " shifted by " + std::to_string(shift));
    }
  }
}

TEST(Resting, RodsLieAcrossAndAlongRails) {
  const std::vector<Specimen> rods{{"cylinder", shape_of(Cylinder{0.1, 0.6})},
                                   {"capsule", shape_of(Capsule{0.1, 0.6})}};
  std::vector<Specimen> rails = rods;
  rails.push_back(
      {"box edge", shape_of(box_of(0.1 * std::sqrt(2), 1.2, 0.1 * std::sqrt(2)), about_axis_degrees(kUnitY, 45))});
  for (const Specimen& rail : rails) {
    for (const Specimen& rod : rods) {
      TestScene across(1), along(1);
      const bool sharp = rail.name == "box edge";
      const double half_span = sharp ? 0.05 : 0.12;
      for (const double side : {-1, 1}) {
        across.add("rail" + std::to_string(side), rail.shape, {0.3 * side, 0, 0}, along_z()).type = BodyType::kStatic;
        along.add("rail" + std::to_string(side), rail.shape, {half_span * side, 0, 0}, along_z()).type =
            BodyType::kStatic;
      }
      across.add("rod", rod.shape, {0.05, 0.2, 0.1}, about_axis(kUnitY, 0.2) * along_x());
      along.add("rod", rod.shape, {0, sharp ? 0.1 + std::sqrt(0.0075) : 0.16, 0.1}, along_z());
      expect_rest(across, rod.name + " across " + rail.name);
      expect_rest(along, rod.name + " along " + rail.name);
    }
  }
}

TEST(Resting, APileOfLogsStands) {
  for (const Primitive& log : std::vector<Primitive>{Cylinder{0.15, 1}, Capsule{0.15, 1}}) {
    TestScene scene(1.5, 0.8);
    scene.add_ground();
    for (const double side : {-1, 1})
      scene.add_fixed("stake" + std::to_string(side), cube_of(0.4), {0.8 * side, 0.2, 0});
    for (int row = 0; row < 4; ++row) {
      for (int i = 0; i < 4 - row; ++i) {
        scene.add("log" + std::to_string(10 * row + i), log,
                  {0.3 * i + 0.15 * row - 0.45, 0.15 + 0.15 * std::sqrt(3) * row, 0.03 * i}, along_z());
      }
    }
    expect_rest(scene, "logs");
  }
}

TEST(Resting, ATallTowerAndAHeavyLoadStand) {
  TestScene tower(2), press(1);
  RandomStream random(1);
  tower.add_ground();
  for (int i = 0; i < 30; ++i) {
    tower.add(std::to_string(i), box_of(0.6, 0.4, 0.6),
              times(any_point(random), {0.01, 0, 0.01}) + kUnitY * (0.2 + 0.4 * i));
  }
  expect_rest(tower, "tower");
  press.add_ground();
  press.add("biscuit", Cylinder{0.5, 0.05}, {0, 0.05, 0}).mass = 0.1;
  press.add("safe", cube_of(1), {0.1, 0.6, 0}).mass = 1e5;
  expect_rest(press, "press");
}

TEST(Resting, APlankTipsOnlyOnceItsMiddleIsPastTheEdge) {
  for (const double past : {-0.002, 0.002}) {
    TestScene scene(2);
    scene.add_fixed("table", cube_of(2), {-1, -1, 0});
    scene.add("plank", box_of(1, 0.04, 0.2), {past, 0.02, 0});
    EXPECT_EQ(scene.bake().drift() > 1e-6, past > 0);
  }
}

TEST(Resting, SizeQualityUnitAndUpAxisDoNotMatter) {
  struct Setting {
    double edge;
    Quality quality = Quality::kFilm;
    LengthUnit unit = LengthUnit::kMetre;
    UpAxis up = UpAxis::kY;
  };
  for (const auto& [edge, quality, unit, up] :
       {Setting{0.001}, Setting{100}, Setting{0.5, Quality::kDraft}, Setting{0.5, Quality::kReference},
        Setting{50, Quality::kFilm, LengthUnit::kCentimetre, UpAxis::kZ}}) {
    TestScene scene(1 + 0.4 * std::sqrt(edge * metres_in(unit)));
    scene.sleep_enabled = true;
    scene.solver.quality = quality;
    scene.unit = unit;
    scene.up = up;
    const Vec3 upward = up_vector(up);
    const Quat upright = rotation_between(kUnitY, upward);
    scene.gravity = upward * (-kGravity / metres_in(unit));
    scene.add_ground({}, upright);
    const std::vector<Primitive> stack{cube_of(edge), Cylinder{edge / 2, edge / 2}, prism_of(5, edge / 2, edge),
                                       cube_of(edge)};
    for (int i = 0; i < 4; ++i) scene.add(std::to_string(i), stack[i], upward * (edge * (0.6 + 1.1 * i)), upright);
    const Baked baked = scene.bake();
    EXPECT_NEAR(dot(baked.last("3").pose.position, upward) / edge, 3.5, quality == Quality::kDraft ? 1e-2 : 4e-4)
        << edge;
    EXPECT_TRUE(all_asleep(baked)) << edge;
  }
}

TEST(Piles, MixedShapesSettle) {
  TestScene scene(12);
  scene.sleep_enabled = true;
  scene.surface().rolling_resistance = scene.surface().spinning_resistance = 0.005;
  scene.add_rain(3, 4, {cube_of(0.5), Sphere{0.25}, Cylinder{0.25, 0.25}, Capsule{0.18, 0.2}, rock_of(0.4, 1)});
  expect_sound_pile(scene.bake());
}

TEST(Piles, BouncyBodiesSettle) {
  TestScene scene(12, 0.5, 0.6);
  scene.sleep_enabled = true;
  scene.add_rain(3, 4, {cube_of(0.5), rock_of(0.4, 2), box_of(0.6, 0.3, 0.4)});
  expect_sound_pile(scene.bake());
}

TEST(Piles, RocksSettleOnATerrain) {
  TestScene scene(8, 0.7, 0.2);
  scene.sleep_enabled = true;
  scene.add_fixed("terrain", terrain_of(24, 0.3, 0.08, 1), {});
  RandomStream random(5);
  for (int i = 0; i < 10; ++i) {
    scene.add("rock" + std::to_string(i), rock_of(0.3, i),
              any_point(random) * 0.02 + Vec3{i % 3 * 0.7 - 0.7, 1 + 0.25 * i, 0}, any_rotation(random));
  }
  expect_sound_pile(scene.bake());
}

TEST(Piles, ConcaveMeshesSettleInABowl) {
  TestScene scene(8);
  scene.sleep_enabled = true;
  scene.add_ground();
  scene.add("bowl", cup_of(0.6, 0.6, 0.05), {0, 0.3, 0});
  RandomStream random(6);
  for (int i = 0; i < 5; ++i) {
    scene.add("prop" + std::to_string(i), i % 2 == 0 ? cup_of(0.15, 0.25, 0.03) : ring_of(0.15, 0.05),
              any_point(random) * 0.03 + kUnitY * (0.4 + 0.5 * i), any_rotation(random));
  }
  expect_sound_pile(scene.bake());
}

TEST(Piles, AChainOfMeshRingsHoldsAHeavyWeight) {
  TestScene scene(1.5);
  for (int i = 0; i < 5; ++i) {
    BodyDescription& link = scene.add(std::to_string(i), ring_of(0.1, 0.025), {0.002 * i, -0.14 * i, 0},
                                      i % 2 == 0 ? along_z() : along_x());
    link.mass = i == 4 ? 100 : 1;
    if (i == 0) link.type = BodyType::kStatic;
  }
  const Baked baked = scene.bake();
  EXPECT_GT(baked.last("4").pose.position.y, -0.62);
  EXPECT_LT(largest_energy_rise(baked), 0.01);
  for (const Warning& warning : baked.report.warnings) ADD_FAILURE() << warning.message;
}

TEST(Settle, GivesAStateThatLoadsAsleepAndStaysWhenWoken) {
  TestScene scene(20);
  scene.sleep_enabled = true;
  scene.add_rain(2, 4, {cube_of(0.5), rock_of(0.4, 3)});
  const Settled settled = settle(scene.sorted(), {.threads = 1});
  ASSERT_TRUE(settled.restless.empty());
  const RunOptions options{.threads = 1, .start = settled.state};
  EXPECT_LT(measure_drift(scene.sorted(), options).distance, 1e-5);
  const Baked baked = scene.bake(options);
  EXPECT_EQ(baked.drift(), 0);
  EXPECT_EQ(baked.frames[0].metrics.awake_bodies, 0);
}

TEST(Settle, NamesWhatKeepsMovingFastestFirst) {
  TestScene scene(1, 0);
  scene.add_ground();
  scene.add("a_still", cube_of(1), {0, 0.5, 0});
  scene.add("b_slow", cube_of(1), {0, 0.5, 3}).velocity = {0.001, 0, 0};
  scene.add("c_fast", cube_of(1), {0, 0.5, 6}).velocity = {2, 0, 0};
  const Settled settled = settle(scene.sorted(), {.threads = 1});
  ASSERT_EQ(settled.restless.size(), 2);
  EXPECT_EQ(settled.restless[0].body, 2);
  EXPECT_NEAR(settled.restless[1].speed, 0.001, 1e-7);
  const Drift drift = measure_drift(scene.sorted(), {.threads = 1, .start = settled.state});
  EXPECT_EQ(drift.body, 2);
  EXPECT_NEAR(drift.distance, 2 * drift.seconds, 0.01);
}

}  // namespace
}  // namespace kiln::testing
