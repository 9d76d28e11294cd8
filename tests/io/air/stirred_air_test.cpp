// The air among bodies that squeeze it, shut it in or blow it apart.
#include "tests/io/liquid/liquid_shots.h"

namespace kiln {
namespace {

std::string air_of(const std::string& particles) {
  return R"("solver": {"quality": "draft"}, "air": {"cell_size": 0.06}, "particles": [{"name": "smoke", "type": "smoke", )" +
         particles + "}]";
}

// Still smoke in a box.
std::string haze(const std::string& position, const std::string& size, int count) {
  return air_of(R"("spread": 0, "buoyancy": 0, "turbulence": 0, "growth": 0, "lifetime": 99, "position": )" + position +
                R"(, "shape": {"type": "box", "size": )" + size + R"(}, "count": )" + std::to_string(count));
}

std::string box(const std::string& position, const std::string& size, const std::string& more = {}) {
  return R"(, {"position": )" + position + R"(, "shape": {"type": "box", "size": )" + size + "}" + more + "}";
}

// 2 m wide and 1.5 m high, with walls that are thinner than a cell.
std::string closed_room() {
  const std::string fixed = R"(, "type": "static")";
  return kFloor + box("[1, 0.75, 0]", "[0.05, 1.55, 2.05]", fixed) + box("[-1, 0.75, 0]", "[0.05, 1.55, 2.05]", fixed) +
         box("[0, 0.75, 1]", "[2.05, 1.55, 0.05]", fixed) + box("[0, 0.75, -1]", "[2.05, 1.55, 0.05]", fixed) +
         box("[0, 1.5, 0]", "[2.05, 0.05, 2.05]", fixed);
}

double fastest_air(const LiquidFrames& baked) {
  float fastest = 0;
  for (const Frame& frame : baked.frames) {
    for (const float part : frame.air.velocity) fastest = std::max(fastest, std::abs(part));
  }
  return fastest;
}

// Weighted by the smoke's density.
double mean_over(const AirSample& air, const std::function<double(const Vec3&)>& value) {
  double sum = 0, smoke = 0;
  for (std::size_t i = 0; i < air.density.size(); ++i) {
    Vec3 centre;
    for (std::size_t axis = 0, rest = i % kTileCells; axis < 3; ++axis, rest /= kTileWidth) {
      centre[static_cast<int>(axis)] =
          (air.tiles[i / kTileCells][axis] * kTileWidth + static_cast<double>(rest % kTileWidth) + 0.5) * air.cell_size;
    }
    sum += air.density[i] * value(centre);
    smoke += air.density[i];
  }
  return sum / smoke;
}

TEST(StirredAir, RubbleDrivesItNoFasterThanAFewTimesItsOwnSpeed) {
  const std::string block = box("[0, 1.3, 0]", "[1, 0.8, 1]", R"(, "fracture": {"pieces": 40, "seed": 2})");
  const double fastest =
      fastest_air(LiquidFrames(shot_of(1, kFloor + block, haze("[0, 0.9, 0]", "[1.4, 1.8, 1.4]", 3000))));
  const double falling = std::sqrt(2 * 9.81 * 0.9);
  EXPECT_GT(fastest, falling / 2);
  EXPECT_LT(fastest, 4 * falling);
}

TEST(StirredAir, ASlabThatFallsFlatBlowsTheSmokeOutFromUnderIt) {
  const LiquidFrames baked(
      shot_of(1, kFloor + box("[0, 1, 0]", "[1.2, 0.1, 1.2]"), haze("[0, 0.15, 0]", "[0.8, 0.3, 0.8]", 500)));
  const auto is_beside = [](const Vec3& point) { return std::max(std::abs(point.x), std::abs(point.z)) > 0.6; };
  EXPECT_GT(mean_over(baked.frames.back().air, is_beside), 0.8);
  EXPECT_LT(fastest_air(baked), 30);
}

TEST(StirredAir, ARoomKeepsItsSmokeInAGale) {
  const std::string gale =
      R"(, "forces": [{"type": "drag", "linear": 0.1, "wind": [5, 0, 0], "gusts": {"speed": 2, "period": 1}}])";
  const LiquidFrames baked(shot_of(1.5, closed_room(), air_of(R"("position": [0, 0.1, 0])") + gale));
  const auto is_outside = [](const Vec3& point) { return max_component(abs(point - kUnitY * 0.5)) > 1.1; };
  EXPECT_LT(mean_over(baked.frames.back().air, is_outside), 0.01);
  EXPECT_LT(fastest_air(baked), 30);
}

TEST(StirredAir, AnExplosionScattersTheVolumeAsFarAsItsPuffs) {
  const std::string blast =
      R"(, "forces": [{"type": "explosion", "time": 0.1, "position": [0, 0, 0], "radius": 2, "speed": 5}])";
  const LiquidFrames baked(shot_of(0.8, "", haze("[0, 0, 0]", "[0.6, 0.6, 0.6]", 300) + blast));
  double of_puffs = 0;
  for (const Vec3& puff : baked.last().positions) of_puffs += length(puff) / 300;
  ASSERT_GT(of_puffs, 1.2);
  const double of_volume = mean_over(baked.frames.back().air, [](const Vec3& point) { return length(point); });
  EXPECT_GT(of_volume, 0.6 * of_puffs);
  EXPECT_LT(of_volume, of_puffs);
}

TEST(StirredAir, AThrowCountsOnceThoughItAlsoMovesTheAir) {
  const LiquidFrames baked(
      shot_of(0.5, "", air_of(R"("buoyancy": 0, "turbulence": 0, "rate": 2000, "velocity": [4, 0, 0])")));
  // The ring at a jet's head is faster in its middle, so it is the youngest puffs that are judged.
  for (const Frame& frame : std::span(baked.frames).subspan(1)) {
    const std::vector<Vec3>& velocities = frame.particles[0].velocities;
    EXPECT_NEAR(mean_of({velocities.end() - 50, velocities.end()}).x, 4, 0.4);
  }
}

TEST(StirredAir, PuffsFillWhatABodyLeavesOfTheirSourceEvenly) {
  const std::string crate = box("[0, 1, 0]", "[0.6, 0.6, 0.6]", R"(, "type": "static")");
  const LiquidFrames baked(shot_of(0.1, kFloor + crate, haze("[0, 1, 0]", "[1, 1, 1]", 4000)));
  const auto within = [&](double reach) {
    return static_cast<double>(std::ranges::count_if(
        baked.last().positions, [&](const Vec3& puff) { return max_component(abs(puff - kUnitY)) < reach; }));
  };
  EXPECT_EQ(within(0.3), 0);
  EXPECT_NEAR(within(0.35) / 4000, (0.343 - 0.216) / (1 - 0.216), 0.02);
  EXPECT_EQ(within(0.51), 4000);
}

}  // namespace
}  // namespace kiln
