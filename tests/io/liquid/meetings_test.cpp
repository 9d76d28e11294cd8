// Liquids, sand, deformables and particles, each acting on the others.
#include "tests/io/liquid/liquid_shots.h"

namespace kiln {
namespace {

constexpr double kParticleVolume = 8e-6;

std::string hammock(const std::string& more = {}) {
  return R"("deformables": [{"name": "hammock", "type": "cloth", "fabric": "rubber", "size": [0.8, 0.8], "resolution": 8,
      "stretch_stiffness": 150, "shear_stiffness": 50, "pins": [{"at": "edges"}])" +
         more + "}], ";
}

// Just over that.
std::string puddle(const std::string& more = {}) {
  return R"("liquids": [{"name": "puddle", "spacing": 0.02, "surface": false,
      "fills": [{"min": [-0.12, 0.002, -0.12], "max": [0.12, 0.082, 0.12]}])" +
         more + "}]";
}

double lowest_of(const std::vector<Vec3>& points) { return bounds_of(points).low.y; }

TEST(Meetings, ClothHoldsWaterOrSandAndItsPinsBearTheWeight) {
  for (const char* kind : {"", R"(, "friction_angle": 31)"}) {
    const LiquidFrames baked(shot_of(4, "", hammock(R"(, "material": {"linear_damping": 10})") + puddle(kind)));
    double load = 0;
    for (const Frame& frame : std::span(baked.frames).last(10)) load -= frame.deformables[0].pin_force.y / 10;
    const double weight = (576 * kParticleVolume * 1000 + 0.5 * square(0.8)) * 9.81;
    ASSERT_EQ(baked.last().ids.size(), 576U);
    EXPECT_NEAR(load / weight, 1, 0.05) << kind;
    for (const Frame& frame : baked.frames)
      ASSERT_GT(lowest_of(frame.particles[0].positions), lowest_of(frame.deformables[0].points)) << kind;
    EXPECT_TRUE(baked.report.warnings.empty()) << kind << baked.report.warnings[0].message;
  }
}

TEST(Meetings, WaterOrSandThatStrikesFreeClothKeepsTheMomentumAndStaysOnItsSide) {
  for (const char* kind : {"", R"("friction_angle": 31, )"}) {
    const LiquidFrames baked(shot_of(
        0.5, "",
        R"("gravity": [0, 0, 0], "deformables": [{"name": "sheet", "type": "cloth",
        "fabric": "leather", "mass_per_area": 8, "size": [0.5, 0.5], "resolution": 12}],
        "liquids": [{"name": "slug", "spacing": 0.02, "surface": false, )" +
            std::string(kind) +
            R"("fills": [{"min": [-0.08, 0.04, -0.08], "max": [0.08, 0.2, 0.08], "velocity": [0, -1.5, 0]}]}])"));
    const DeformableSample& sheet = baked.frames.back().deformables[0];
    Vec3 of_sheet;
    for (std::size_t i = 0; i < sheet.points.size(); ++i) {
      const auto share = [](std::size_t k) { return k == 0 || k == 12 ? 0.5 : 1; };
      of_sheet += sheet.velocities[i] * (share(i % 13) * share(i / 13) * 2 / 144);
    }
    const double mass = 512 * kParticleVolume * 1000;
    EXPECT_LT(length(of_sheet + (mean_of(baked.last().velocities) + Vec3{0, 1.5, 0}) * mass), 0.01 * 1.5 * mass)
        << kind;
    EXPECT_LT(of_sheet.y, -1) << kind;
    EXPECT_GT(lowest_of(baked.last().positions), lowest_of(sheet.points)) << kind;
  }
}

// In units of sqrt(g L), the speed of a wave in a tank of that size.
double top_speed_of(const LiquidFrames& baked, double size) {
  double speed = 0;
  for (const Frame& frame : baked.frames) {
    for (const Vec3& velocity : frame.particles[0].velocities) speed = std::max(speed, length(velocity));
  }
  return speed / std::sqrt(9.81 * size);
}

std::string pool_of(double size, double length, const std::string& kind) {
  const auto of = [&](double share) { return std::to_string(share * size); };
  return R"("liquids": [{"name": "pool", "surface": false, "spacing": )" + of(1.0 / 12) + kind +
         R"(, "fills": [{"min": [0, 0, 0], "max": [)" + of(length) + ", " + of(0.5) + ", " + of(1) + "]}]}]";
}

TEST(Meetings, SilkThatIsBuriedOrDroppedInAPoolOfAnySizeFlingsNothing) {
  for (const auto& [size, height] : {std::pair{0.2, 0.14}, {1.0, 0.14}, {4.0, 1.0}}) {
    const std::string side = std::to_string(0.8 * size), middle = std::to_string(size / 2);
    const std::string silk = R"("deformables": [{"name": "silk", "type": "cloth", "fabric": "silk", "size": [)" + side +
                             ", " + side + R"(], "resolution": 8, "position": [)" + middle + ", " +
                             std::to_string(height * size) + ", " + middle + "]}], ";
    for (const char* kind : {"", R"(, "friction_angle": 31)"}) {
      const LiquidFrames baked(shot_of(std::sqrt(size), tank_of(size), silk + pool_of(size, 0.5, kind)));
      EXPECT_LT(top_speed_of(baked, size), 2.5) << size << kind;
    }
  }
}

TEST(Meetings, ABodyThatSlamsOntoAFloodedBedStaysThere) {
  for (const char* shape : {R"("box", "size": [0.3, 0.1, 0.25])", R"("cylinder", "radius": 0.1, "height": 0.12)"}) {
    const std::string body = R"(, {"name": "weight", "position": [0.3, 1, 0.5], "velocity": [0, -6, 0],
        "material": {"density": 7800, "restitution": 0}, "shape": {"type": )" +
                             std::string(shape) + "}}";
    const LiquidFrames baked(shot_of(1.5, tank_of(1) + body, pool_of(1, 1, "")));
    for (std::size_t frame = 6; frame < baked.frames.size(); ++frame)
      EXPECT_LT(baked.body("weight", frame).pose.position.y, 0.13) << shape << frame;
  }
}

TEST(Meetings, ASoftBodyFloatsOrSinksByItsDensity) {
  const auto height = [](const std::string& density) {
    const LiquidFrames baked(shot_of(1.5, tank_of(0.3),
                                     R"("deformables": [{"name": "block", "type": "soft_body",
        "shape": {"type": "box", "size": [0.12, 0.12, 0.12]}, "position": [0.15, 0.15, 0.15], "cell_size": 0.04,
        "youngs_modulus": 1e5, "material": {"density": )" +
                                         density + R"(}}],
        "liquids": [{"name": "water", "spacing": 0.03, "surface": false, "fills": [{"min": [0, 0, 0], "max": [0.3, 0.3, 0.3]}]}])"));
    EXPECT_LT(baked.last().ids.size(), 1000U - 50) << "the fill leaves it out";
    return mean_of(baked.frames.back().deformables[0].points).y;
  };
  EXPECT_NEAR(height("500"), 0.29, 0.025);
  EXPECT_NEAR(height("1400"), 0.06, 0.01);
}

TEST(Meetings, ParticlesLandOnClothOrStickToIt) {
  for (const char* contact : {"bounce", "stick"}) {
    const LiquidFrames baked(shot_of(1.5, "",
                                     hammock() + R"("particles": [{"name": "grit", "position": [0, 0.2, 0],
        "spread": 0.03, "rate": 300, "end": 0.5, "width": 0.004, "on_contact": ")" +
                                         contact + R"("}])"));
    ASSERT_EQ(baked.last().ids.size(), 150U);
    EXPECT_GT(lowest_of(baked.last().positions), lowest_of(baked.frames.back().deformables[0].points)) << contact;
  }
}

TEST(Meetings, LiquidCarriesParticlesAndTheLightOnesFloat) {
  const auto motes = [](const std::string& name, const std::string& density) {
    return R"({"name": ")" + name + R"(", "position": [0.15, 0.1, 0.15], "spread": 0.01, "count": 20, "width": 0.004,
        "material": {"density": )" +
           density + "}}";
  };
  const LiquidFrames still(shot_of(
      2, tank_of(0.3),
      R"("particles": [)" + motes("a", "300") + ", " + motes("b", "2500") +
          R"(], "liquids": [{"name": "water", "spacing": 0.025, "surface": false, "fills": [{"min": [0, 0, 0], "max": [0.3, 0.2, 0.3]}]}])"));
  EXPECT_NEAR(mean_of(still.last(0).positions).y, 0.2, 0.0125);
  EXPECT_NEAR(mean_of(still.last(1).positions).y, 0.002, 0.001);

  const LiquidFrames moving(shot_of(0.5, "",
                                    R"("gravity": [0, 0, 0], "particles": [)" + motes("a", "1000") +
                                        R"(], "liquids": [{"name": "water", "spacing": 0.025, "surface": false,
      "fills": [{"min": [-0.1, 0, 0], "max": [0.3, 0.2, 0.3], "velocity": [1, 0, 0]}]}])"));
  EXPECT_NEAR(mean_of(moving.last(0).velocities).x, 1, 0.05);
}

TEST(Meetings, FoamIsBornOnlyWhereLiquidChurns) {
  const auto bubbles = [](const std::string& top) {
    const LiquidFrames baked(shot_of(0.6, tank_of(0.4),
                                     R"("particles": [{"name": "foam", "type": "foam"}],
        "liquids": [{"name": "water", "spacing": 0.025, "surface": false, "fills": [{"min": [0, 0, 0], "max": )" +
                                         top + "}]}]"));
    for (const Vec3& point : baked.last(0).positions) EXPECT_TRUE(contains(Aabb{{}, {0.4, 2, 0.4}}, point));
    return baked.last(0).ids.size();
  };
  EXPECT_EQ(bubbles("[0.4, 0.1, 0.4]"), 0U);
  EXPECT_GT(bubbles("[0.15, 0.4, 0.15]"), 200U);
}

TEST(Meetings, GroupsDecideWhatALiquidMeets) {
  const std::string shelf =
      R"({"name": "shelf", "type": "static", "shape": {"type": "plane"}, "position": [0, -1, 0], "groups": ["shelves"]})";
  const auto lowest = [&](const std::string& cloth, const std::string& liquid) {
    return lowest_of(LiquidFrames(shot_of(0.7, shelf, hammock(cloth) + puddle(liquid))).last().positions);
  };
  EXPECT_GT(lowest("", ""), -0.5);
  EXPECT_NEAR(lowest("", R"(, "collides_with": ["shelves"])"), -1, 0.02);
  EXPECT_NEAR(lowest(R"(, "collides_with": ["default"])", R"(, "groups": ["wet"])"), -1, 0.02);
  EXPECT_LT(lowest("", R"(, "collides_with": [])"), -2);
}

TEST(Meetings, GiveTheSameBitsWithAnyThreadsAndAfterResuming) {
  const SceneDescription scene = shot_of(
      0.4, R"({"name": "cork", "shape": {"type": "sphere", "radius": 0.04}, "position": [0, 0.15, 0], "mass": 0.1})",
      hammock() +
          R"("particles": [{"name": "foam", "type": "foam"}, {"name": "grit", "position": [0.2, 0.1, 0], "rate": 200}],
      "liquids": [{"name": "water", "spacing": 0.02, "fills": [{"min": [-0.12, 0.01, -0.12], "max": [0.12, 0.09, 0.12]}]},
      {"name": "sand", "spacing": 0.02, "density": 1600, "friction_angle": 31,
       "inflows": [{"position": [0.1, 0.2, 0], "velocity": [0, -1, 0], "radius": 0.04}]}])");
  SavedBake saved;
  const auto save_once = [&](const Pause& pause) {
    if (saved.run.empty() && pause.simulated_seconds > 0.23) saved.run = pause.save();
  };
  const LiquidFrames whole(scene, {.threads = 1, .on_pause = save_once});
  saved.frame = [&](std::int64_t sample) { return whole.frames.at(sample); };
  for (const RunOptions& options : {RunOptions{.threads = 3}, RunOptions{.threads = 1, .resume = &saved}}) {
    const LiquidFrames other(scene, options);
    EXPECT_TRUE(other.frames.back().particles == whole.frames.back().particles);
    EXPECT_TRUE(other.frames.back().deformables == whole.frames.back().deformables);
    EXPECT_TRUE(other.frames.back().bodies == whole.frames.back().bodies);
  }
}

// Each takes the nozzle's place and velocity at the instant of its birth, and flies a parabola.
TEST(Sparks, LeaveAFastWheelAlongItsTangent) {
  const LiquidFrames baked(shot_of(
      0.5, R"({"name": "wheel", "shape": {"type": "sphere", "radius": 0.05}, "angular_velocity": [0, 0, 70]})",
      R"("gravity": [0, 0, 0], "particles": [{"name": "sparks", "carried_by": "wheel", "position": [0.2, 0, 0], "rate": 997,
      "lifetime": 2, "collides_with": []}])"));
  ASSERT_GT(baked.last().ids.size(), 490U);
  for (std::size_t i = 0; i < baked.last().ids.size(); ++i) {
    const double age = 2 * baked.last().ages[i], angle = 70 * (0.5 - age);
    const Vec3 arm = Vec3{std::cos(angle), std::sin(angle), 0} * 0.2;
    ASSERT_LT(length(baked.last().positions[i] - arm - cross(kUnitZ * 70, arm) * age), 1e-4) << i;
  }
}

}  // namespace
}  // namespace kiln
