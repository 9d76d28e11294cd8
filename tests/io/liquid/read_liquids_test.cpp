#include "core/scene/liquids.h"
#include "io/scene/scene_hasher.h"
#include "tests/io/liquid/liquid_shots.h"
#include "tests/support/input_errors.h"

namespace kiln {
namespace {

// The keys of one liquid, named "water", and more keys of the scene.
SceneDescription scene_with_liquid(const std::string& keys, const std::string& more = {}) {
  JsonDocument document(R"({"kiln": 1, )" + more + R"("bodies": [
      {"name": "ground", "type": "static", "shape": {"type": "plane"}}],
      "liquids": [{"name": "water", )" +
                            keys + "}]}",
                        "scene.json");
  return read_scene(document).scene;
}

TEST(ReadLiquids, ASyrupSpreadsTheSameInCentimetres) {
  const std::string time = R"("time": {"fps": 10, "duration": 0.2}, )";
  const std::string syrup = R"("density": 1400, "viscosity": 2, "surface_tension": 0.3, )";
  const LiquidFrames metres(
      scene_with_liquid(syrup + R"("spacing": 0.01, "fills": [{"min": [0, 0, 0], "max": [0.06, 0.06, 0.06]}])", time));
  const LiquidFrames centimetres(scene_with_liquid(
      syrup + R"("spacing": 1, "fills": [{"min": [0, 0, 0], "max": [6, 6, 6]}])", time + R"("units": "cm", )"));
  const double energy = metres.frames.back().metrics.potential_energy;
  EXPECT_LT(energy, 0.7 * metres.frames[0].metrics.potential_energy);
  EXPECT_NEAR(centimetres.frames.back().metrics.potential_energy / energy, 1, 0.01);
}

TEST(ReadLiquids, AFillLeavesOutBodiesAndEarlierFills) {
  const auto count = [](const std::string& fills) {
    const std::string instant = R"("time": {"fps": 600, "duration": 0.002}, )";
    const LiquidFrames baked(scene_with_liquid(R"("spacing": 0.1, "fills": [)" + fills + "]", instant));
    return static_cast<double>(baked.frames[0].particles.at(0).ids.size());
  };
  EXPECT_EQ(count(R"({"min": [0, -1, 0], "max": [1, 0.5, 1]})"), 500);
  EXPECT_EQ(count(R"({"min": [0, 0, 0], "max": [1, 0.5, 1]}, {"min": [0, 0, 0], "max": [1, 0.8, 1]})"), 800);
  EXPECT_NEAR(count(R"({"shape": {"type": "sphere", "radius": 0.8}})"), 2 * kPi / 3 * 512, 30);
}

TEST(ReadLiquids, TheDigestFollowsTheKeys) {
  const auto digest = [](const std::string& keys) {
    return SceneHasher::hash(
        *scene_with_liquid(keys + R"("spacing": 0.1, "fills": [{"min": [0, 0, 0], "max": [1, 1, 1]}])").liquids);
  };
  EXPECT_EQ(digest(""), digest(R"("density": 1000, "viscosity": 0.001, )"));
  EXPECT_NE(digest(""), digest(R"("viscosity": 0.002, )"));
}

TEST(ReadLiquids, MistakesAreRefusedWithTheirFix) {
  const std::pair<const char*, const char*> mistakes[] = {
      {R"("fills": [])", R"(there is none of this liquid; give it "inflows")"},
      {R"("viscosty": 1)", "did you mean viscosity?"},
      {R"("viscosity": -1)", "liquids[0].viscosity"},
      {R"("fills": [{"min": [0, 0, 0]}])", "liquids[0].fills[0]: a fill is a box, with min and max, or a shape"},
      {R"("fills": [{"min": [0, 0, 0], "max": [1, -1, 1]}])", "max must be above min"},
      {R"("fills": [{"min": [0, 0, 0], "max": [1, 0.01, 1]}])", "enlarge it, or narrow the spacing"},
      {R"("fills": [{"min": [0, 0, 0], "max": [100, 100, 100]}])", "the limit is 20000000; widen the spacing to 0.37"},
      {R"("inflows": [{"position": [0, 1, 0], "velocity": [100, 0, 0], "radius": 20}])", "widen the spacing to"},
      {R"("cohesion": 100)", R"(give a "friction_angle" too)"},
      {R"("friction_angle": 30, "surface_tension": 0.07)", R"(for wet sand, use "cohesion")"},
      {R"("friction_angle": 90)", "liquids[0].friction_angle"},
      {R"("fills": [{"shape": {"type": "plane"}}])", "encloses no volume"},
      {R"("inflows": [{"position": [0, 1, 0], "velocity": [1, 0, 0]}])", "a radius or a size"},
      {R"("inflows": [{"position": [0, 1, 0], "velocity": [0, 0, 0], "radius": 1}])", "inflows[0].velocity"},
      {R"("inflows": [{"position": [0, 1, 0], "velocity": [1, 0, 0], "radius": 1, "start": 2, "end": 1}])",
       "must end after it starts"},
      {R"("fills": [{"min": [0, 0, 0], "max": [1, 1, 1]}]}, {"name": "oil", "spacing": 0.2)",
       R"(must share one spacing; use 0.1, as "water" does)"},
      {R"("fills": [{"min": [0, 0, 0], "max": [1, 1, 1]}]}, {"name": "ground", "spacing": 0.1)",
       R"(something else in the scene is named "ground")"}};
  for (const auto& mistake : mistakes) {
    const std::string keys = std::string(R"("spacing": 0.1, )") + mistake.first;
    EXPECT_TRUE(says(refusal_of([&] { scene_with_liquid(keys); }), mistake.second));
  }
}

}  // namespace
}  // namespace kiln
