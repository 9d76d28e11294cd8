// Liquid sleeps where it is still, and wakes when it must.
#include "tests/io/liquid/liquid_shots.h"

namespace kiln {
namespace {

std::string pond(const std::string& more = {}) {
  return R"("liquids": [{"name": "pond", "spacing": 0.025, "surface": false,
      "fills": [{"min": [0, 0, 0], "max": [0.3, 0.15, 0.3]}])" +
         more + "}]";
}

// Whether the pond's first particle is just where it was a frame before.
bool sleeps_in(const LiquidFrames& baked, std::size_t frame) {
  const auto first = [&](std::size_t f) { return baked.frames.at(f).particles[0].positions.at(0); };
  return first(frame) == first(frame - 1);
}

TEST(LiquidSleep, EndsWhenABodyOrAStreamOrAForceArrives) {
  const std::pair<std::string, std::string> causes[] = {
      {R"(, {"shape": {"type": "sphere", "radius": 0.05}, "position": [0.15, 0.6, 0.15], "appear_time": 1.5})", pond()},
      {"",
       pond(R"(, "inflows": [{"position": [0.15, 0.6, 0.15], "velocity": [0, -1, 0], "radius": 0.04, "start": 1.5}])")},
      {"", R"("forces": [{"type": "force", "force": [20, 0, 0], "start": 1.7}], )" + pond()}};
  for (const auto& [bodies, more] : causes) {
    const LiquidFrames baked(shot_of(2.2, tank_of(0.3) + bodies, more));
    EXPECT_TRUE(sleeps_in(baked, 14)) << more;
    EXPECT_TRUE(sleeps_in(baked, 16)) << "while that is still far off";
    EXPECT_FALSE(sleeps_in(baked, 21)) << more;
  }
}

TEST(LiquidSleep, EndsWhenAWallVanishes) {
  const LiquidFrames baked(shot_of(2,
                                   tank_of(0.6) + R"(, {"type": "static", "shape": {"type": "box", "size": [0.1, 1, 2]},
      "position": [0.35, 0, 0], "vanish_time": 1.5}, {"type": "static", "shape": {"type": "box", "size": [2, 1, 0.1]}, "position": [0, 0, 0.35]})",
                                   pond()));
  EXPECT_TRUE(sleeps_in(baked, 14));
  EXPECT_GT(bounds_of(baked.last().positions).high.x, 0.5);
}

TEST(LiquidSleep, DoesNotStopASlowWaveOrHoney) {
  const LiquidFrames wave(shot_of(3, tank_of(0.3), R"("gravity": [0.2, -9.81, 0], )" + pond()));
  EXPECT_FALSE(sleeps_in(wave, 30));
  const LiquidFrames honey(shot_of(3, kFloor, pond(R"(, "viscosity": 10000)")));
  EXPECT_FALSE(sleeps_in(honey, 30));
}

}  // namespace
}  // namespace kiln
