// Sand against measurements.
#include "tests/io/liquid/liquid_shots.h"

namespace kiln {
namespace {

std::string sand_with(const std::string& keys) {
  return R"("liquids": [{"name": "sand", "density": 1600, "surface": false, )" + keys + "}]";
}

// The radius about the y axis that holds this share of the particles.
double reach_of(const ParticleSample& sand, double share) {
  std::vector<double> radii;
  for (const Vec3& point : sand.positions) radii.push_back(length(reject(point, kUnitY)));
  std::ranges::sort(radii);
  return radii[static_cast<std::size_t>(share * static_cast<double>(radii.size()))];
}

// G. Lube, H. E. Huppert, R. S. J. Sparks and M. A. Hallworth, "Axisymmetric collapses of granular columns", J. Fluid
// Mech. 508 (2004): one as high as its radius spreads by 1.24 radii.
TEST(Sand, AColumnRunsOutAsFarAsMeasuredAndStopsDead) {
  const LiquidFrames baked(shot_of(3.5, kFloor, sand_with(R"("spacing": 0.02, "friction_angle": 31,
      "fills": [{"shape": {"type": "cylinder", "radius": 0.2, "height": 0.2}, "position": [0, 0.1, 0]}])")));
  EXPECT_NEAR((reach_of(baked.last(), 0.995) / 0.2 - 1) / 1.24, 1, 0.2);
  EXPECT_TRUE(baked.last().positions == baked.frames[30].particles[0].positions);
}

TEST(Sand, HeapsAtItsAngle) {
  for (const int degrees : {22, 31, 38}) {
    const LiquidFrames baked(
        shot_of(7, kFloor,
                sand_with(R"("spacing": 0.01, "friction_angle": )" + std::to_string(degrees) +
                          R"(, "inflows": [{"position": [0, )" + std::to_string(0.02 + 0.0028 * degrees) +
                          R"(, 0], "velocity": [0, -0.4, 0], "radius": 0.015, "end": 6}])")));
    const double height = bounds_of(baked.last().positions).high.y + 0.005;
    EXPECT_NEAR(std::atan(height / reach_of(baked.last(), 0.99)) * 180 / kPi, degrees, 4);
  }
}

// W. A. Beverloo, H. A. Leniger and J. van de Velde, "The flow of granular solids through orifices", Chem. Eng. Sci. 15
// (1961), with a particle as the grain.
TEST(Sand, LeavesAHopperAsBeverloosLawSaysAtAnyDepth) {
  constexpr double kSpacing = 0.0125, kHole = 0.09;
  constexpr int kSides = 16;
  std::string vertices, triangles;
  for (int k = 0; k < 3 * kSides; ++k) {
    const double radius = k < kSides ? 1.013 * kHole / 2 : 0.1,
                 angle = 2 * kPi * k / kSides;  // the hole has the circle's area
    vertices += (k > 0 ? ", [" : "[") + std::to_string(radius * std::cos(angle)) +
                (k < 2 * kSides ? ", 0, " : ", 1, ") + std::to_string(radius * std::sin(angle)) + "]";
    const std::string a = std::to_string(k), b = std::to_string(k / kSides * kSides + (k + 1) % kSides),
                      c = std::to_string(k + kSides);
    if (k >= 2 * kSides) continue;
    for (const std::string& corners :
         {a + ", " + b + ", " + c, b + ", " + std::to_string(std::stoi(b) + kSides) + ", " + c})
      triangles.append(triangles.empty() ? "[" : ", [").append(corners).append("]");
  }
  const std::string hopper = R"({"type": "static", "shape": {"type": "mesh", "as": "soup", "vertices": [)" + vertices +
                             R"(], "triangles": [)" + triangles + "]}}";
  for (const double depth : {0.25, 0.5}) {
    const LiquidFrames baked(shot_of(
        1, hopper,
        R"("kill_bounds": {"min": [-1, -0.1, -1], "max": [1, 1, 1]}, )" +
            sand_with(
                R"("spacing": 0.0125, "friction_angle": 31, "fills": [{"shape": {"type": "cylinder", "radius": 0.098, "height": )" +
                std::to_string(depth) + R"(}, "position": [0, )" + std::to_string(depth / 2) + ", 0]}]")));
    const auto left_in = [&](std::size_t frame) {
      const auto is_within = [](const Vec3& point) { return point.y > 0; };
      return static_cast<double>(std::ranges::count_if(baked.frames[frame].particles[0].positions, is_within));
    };
    const double flow = (left_in(3) - left_in(10)) * kSpacing * square(kSpacing) / 0.7;
    EXPECT_NEAR(flow / (0.58 * std::sqrt(9.81) * std::pow(kHole - 1.4 * kSpacing, 2.5)), 1, 0.2) << depth;
  }
}

TEST(Sand, BearsABodyThatIsDenserThanItself) {
  const LiquidFrames baked(shot_of(
      2, tank_of(0.3) + R"(, {"name": "block", "shape": {"type": "box", "size": [0.1, 0.06, 0.1]},
      "position": [0.15, 0.13, 0.15], "material": {"density": 7800}})",
      sand_with(R"("spacing": 0.02, "friction_angle": 31, "fills": [{"min": [0, 0, 0], "max": [0.3, 0.1, 0.3]}])")));
  EXPECT_NEAR(baked.body("block", 20).pose.position.y, 0.13, 0.005);
  EXPECT_NEAR(baked.body("block", 20).pose.position.y, baked.body("block", 10).pose.position.y, 2e-4);
}

// An upright column stands if its weight over its area is under about twice its cohesion.
TEST(Sand, StandsUprightOnlyWithEnoughCohesion) {
  const auto height = [](const std::string& cohesion) {
    const LiquidFrames baked(shot_of(1, kFloor,
                                     sand_with(R"("spacing": 0.0125, "friction_angle": 31, "cohesion": )" + cohesion +
                                               R"(, "fills": [{"min": [0, 0, 0], "max": [0.1, 0.15, 0.1]}])")));
    return 2 * mean_of(baked.last().positions).y;
  };
  EXPECT_NEAR(height("1500"), 0.15, 0.002);
  EXPECT_LT(height("200"), 0.1);
}

}  // namespace
}  // namespace kiln
