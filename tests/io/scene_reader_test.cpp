#include "core/base/random.h"
#include "io/json/json_document.h"
#include "io/platform/input_file.h"
#include "io/scene/read_scene.h"
#include "io/scene/scene_hasher.h"
#include "tests/support/input_errors.h"

namespace kiln {
namespace {

LoadedScene load(const std::string& text, const std::vector<SceneOverride>& overrides = {}) {
  JsonDocument document(text, "shot.json");
  return read_scene(document, {overrides});
}

SceneDescription scene_of(const std::string& members) { return load(R"({"kiln": 1, )" + members + "}").scene; }

std::string ball(const std::string& members) {
  return R"({"shape": {"type": "sphere", "radius": 1}, )" + members + "}";
}
std::string with_ball(const std::string& members) { return R"("bodies": [)" + ball(members) + "]"; }
std::string with_shape(const std::string& shape) { return R"("bodies": [{"shape": )" + shape + "}]"; }

void expect_same_point(const Vec3& actual, const Vec3& expected) { EXPECT_LT(length(actual - expected), 1e-14); }

TEST(SceneReader, FillsInDefaults) {
  const SceneDescription scene = scene_of(with_shape(R"({"type": "box", "size": [1, 2, 3]})"));
  EXPECT_EQ(scene.gravity, (Vec3{0, -9.81, 0}));
  EXPECT_EQ(scene.timing.fps.per_second(), 25);
  EXPECT_TRUE(scene.sleep_enabled);
  EXPECT_EQ(scene.bodies.at(0).name, "body_0");
  EXPECT_EQ(scene.bodies[0].type, BodyType::kDynamic);
  EXPECT_EQ(scene.materials.at(0).density, 1000);
  EXPECT_EQ(std::get<Box>(scene.shapes.at(0).parts.at(0).primitive).half_size, (Vec3{0.5, 1, 1.5}));
}

TEST(SceneReader, KeepsLengthsAndConvertsWhatIsInSi) {
  const SceneDescription scene =
      scene_of(R"("units": "cm", "up": "z", )" +
               with_ball(R"("position": [1, 2, 3], "mass": 2, "inertia": [1, 1, 1], "material": {"density": 500})"));
  EXPECT_NEAR(scene.gravity.z, -981, 1e-12);
  EXPECT_EQ(scene.bodies[0].pose.position, (Vec3{1, 2, 3}));
  EXPECT_EQ(scene.bodies[0].mass, 2);
  EXPECT_DOUBLE_EQ(scene.bodies[0].inertia.value_or(Mat3{}).x.x, 1e4);
  EXPECT_DOUBLE_EQ(scene.materials[0].density, 500e-6);
}

TEST(SceneReader, TurnsAxesToUpAndFlattensCompounds) {
  const SceneDescription scene =
      scene_of(R"("up": "z", "shapes": {"rod": {"type": "cylinder", "radius": 1, "height": 4}},
      "bodies": [{"shape": {"type": "compound", "parts": [{"shape": "rod"},
        {"position": [5, 0, 0], "rotation": {"axis": [0, 2, 0], "degrees": 90},
         "shape": {"type": "compound", "parts": [{"shape": "rod", "position": [0, 0, 1]}]}}]}}])");
  const std::vector<Part>& parts = scene.shapes.at(0).parts;
  ASSERT_EQ(parts.size(), 2);
  expect_same_point(rotate(parts[0].pose.rotation, kUnitY), kUnitZ);
  expect_same_point(rotate(parts[1].pose.rotation, kUnitY), kUnitX);
  expect_same_point(parts[1].pose.position, {6, 0, 0});
}

TEST(SceneReader, EulerAnglesTurnAboutXThenYThenZ) {
  const Quat q = scene_of(with_ball(R"("rotation": {"euler_xyz": [90, 90, 180]})")).bodies[0].pose.rotation;
  expect_same_point(rotate(q, kUnitY), -kUnitX);  // y goes to z, to x, to -x
  expect_same_point(rotate(q, kUnitX), -kUnitZ);
}

TEST(SceneReader, SortsBodiesAndSharesWhatIsEqual) {
  const SceneDescription scene = scene_of(R"("bodies": [
      {"name": "body_1", "shape": {"type": "sphere", "radius": 1}, "material": {"friction": 0.1, "density": 5}},
      {"shape": {"radius": 1.0, "type": "sphere"}, "material": {"density": 5, "friction": 0.1}},
      {"name": "a", "shape": {"type": "sphere", "radius": 2}}])");
  EXPECT_EQ(scene.bodies[0].name + " " + scene.bodies[1].name + " " + scene.bodies[2].name, "a body_1 body_1_");
  EXPECT_EQ(scene.shapes.size(), 2);
  EXPECT_EQ(scene.materials.size(), 2);
  EXPECT_EQ(scene.bodies[1].shape, scene.bodies[2].shape);
  EXPECT_EQ(scene.bodies[1].material, scene.bodies[2].material);
}

TEST(SceneReader, GivesPresetsPatchesInTheScenesUnitUnlessLengthsAreGiven) {
  const SceneDescription scene = scene_of(R"("units": "cm", "materials": {
      "ball": {"preset": "rubber"}, "tuned": {"preset": "rubber", "rolling_resistance": 0}}, )" +
                                          with_ball(R"("material": "ball")"));
  const Patch& patch = scene.materials.at(0).surface.patch;
  EXPECT_EQ(patch.rolling_coefficient, 0.01);
  EXPECT_NEAR(patch.compliance * 2.8e4, 2 * (1 - 0.48 * 0.48), 1e-9);  // 2.8 MPa is 2.8e4 kg / (cm s^2)
  const Patch pair = combine(scene.materials[0], scene.materials.at(1)).patch;
  EXPECT_FALSE(pair.sets_rolling);
  EXPECT_TRUE(pair.sets_spinning);
}

// Release 0.1.0 hashed these five numbers into its states.
TEST(SceneReader, KeepsTheDigestOfAPresetsSurface) {
  const SceneDescription scene = scene_of(with_ball(R"("material": "steel")"));
  EXPECT_EQ(SceneHasher::hash(scene.materials.at(0).surface), SceneHasher::hash(0.45, 0.6, 0.55, 0.0, 0.0));
}

TEST(SceneReader, ReadsPresetsPairsAndColours) {
  const SceneDescription scene = scene_of(R"(
      "materials": {"oak": {"preset": "wood", "friction": 0.9, "color": "#FF0033", "friction_combine": "Min"}},
      "material_pairs": [{"a": "ice", "b": "oak", "restitution": 0.75}], )" +
                                          with_ball(R"("material": "Steel")"));
  const Material& oak = scene.materials.at(0);
  EXPECT_EQ(oak.density, 600);
  EXPECT_EQ(oak.surface.static_friction, 0.9);
  EXPECT_EQ(oak.colour, (Vec3{1, 0, 0.2}));
  EXPECT_EQ(scene.material_pairs.at(0).surface.restitution, 0.75);
  EXPECT_EQ(scene.material_pairs[0].surface.friction, 0.03);  // left out, so by oak's rule
  EXPECT_EQ(scene.materials.at(scene.bodies[0].material).density, 7850);
}

TEST(SceneReader, ReadsKeysAndCues) {
  const LoadedScene loaded = load(R"({"kiln": 1, )" + with_ball(R"("type": "kinematic", "release_time": 2,
      "vanish_time": 3, "keys": [{"time": -1, "position": [0, 0, 0]},
      {"time": 1, "position": [4, 0, 0], "rotation": {"axis": [0, 1, 0], "degrees": 0}},
      {"time": 2, "rotation": {"axis": [0, 1, 0], "degrees": 360}}])") +
                                  "}");
  const BodyDescription& body = loaded.scene.bodies[0];
  expect_same_point(body.pose.position, {2, 0, 0});
  EXPECT_EQ(body.keys.at(2).pose.position, (Vec3{4, 0, 0}));
  EXPECT_EQ(body.release_time, 2);
  EXPECT_EQ(body.vanish_time, 3);
  EXPECT_TRUE(says(loaded.warnings.at(0), "shot.json:4: bodies[0].keys[2]: this key is over 180 degrees"));
}

TEST(SceneReader, WarnsThatExplicitEulerAddsEnergy) {
  const auto warnings = [](const std::string& name) {
    JsonDocument document(R"({"kiln": 1, "solver": {"integrator": ")" + name + R"("},
        "bodies": [{"name": "ball", "shape": {"type": "sphere", "radius": 1}}]})",
                          "shot.json");
    return read_scene(document).warnings;
  };
  EXPECT_TRUE(says(warnings("euler").at(0), "shot.json:1: solver.integrator: euler adds energy"));
  EXPECT_TRUE(warnings("backward_euler").empty());
}

TEST(SceneReader, GivesGroupsBits) {
  const SceneDescription scene = scene_of(R"("bodies": [)" + ball(R"("collides_with": ["dust"])") + "," +
                                          ball(R"("groups": "dust", "collides_with": "default")") + "]");
  EXPECT_EQ(scene.bodies[0].groups, 1);
  EXPECT_EQ(scene.bodies[0].collides_with, 2);
  EXPECT_EQ(scene.bodies[1].groups, 2);
  EXPECT_EQ(scene.bodies[1].collides_with, 1);
}

TEST(SceneReader, SpringsDefaultToTheirPivotsAndTheirLength) {
  const SceneDescription scene = scene_of(with_ball(R"("name": "bob", "position": [0, 1, 0])") +
                                          R"(, "springs": [{"a": "bob", "anchor_b": [0, 4, 0], "stiffness": 9}])");
  EXPECT_EQ(scene.springs.at(0).b, kNone);
  EXPECT_EQ(scene.springs[0].anchor_a, kUnitY);
  EXPECT_EQ(scene.springs[0].rest_length, 3);
}

TEST(SceneReader, OverridesReplaceAndAddValues) {
  const std::string text = R"({"kiln": 1, "solver": {"step_rate": 100}, )" + with_ball(R"("name": "a.b")") + "}";
  const SceneDescription scene = load(text, {{"solver.substeps", "4"},
                                             {"solver.quality", "draft"},
                                             {"time.fps", "24000/1001"},
                                             {"bodies[a.b].position", "[1, 2, 3]"},
                                             {"bodies.0.position[1]", "7"}})
                                     .scene;
  EXPECT_EQ(scene.solver.substeps, 4);
  EXPECT_FALSE(scene.solver.step_rate);
  EXPECT_EQ(scene.solver.quality, Quality::kDraft);
  EXPECT_EQ(scene.timing.fps.seconds, 1001);
  EXPECT_EQ(scene.bodies[0].pose.position, (Vec3{1, 7, 3}));

  const auto refusal = [&](const std::string& path) { return refusal_of([&] { load(text, {{path, "1", "--set"}}); }); };
  EXPECT_EQ(refusal("solver.tolerence"), "--set: solver.tolerence: unknown key; did you mean tolerance?");
  EXPECT_TRUE(says(refusal("bodies[1].mass"), "an index below 1"));
  EXPECT_TRUE(says(refusal("kiln.x"), "is a single value"));
  EXPECT_TRUE(says(refusal("solver..x"), "expected a path"));
}

TEST(SceneReader, NamesTheFileTheLineThePathAndTheFix) {
  EXPECT_EQ(refusal_of([] { scene_of("\n\"bodies\": [\n" + ball("\n\"positon\": [0, 1, 0]") + "]"); }),
            "shot.json:4: bodies[0].positon: unknown key; did you mean position?");
}

TEST(SceneReader, RefusesWhatTheEngineCannotTake) {
  const std::string none = R"(, "bodies": [])";
  const std::pair<std::string, std::string> cases[] = {
      {R"("units": "m")", R"("bodies" is missing)"},
      {R"("units": "meters")" + none, "use m, cm, mm, in or ft"},
      {R"("time": {"fps": "24/0"})" + none, "a ratio such as"},
      {R"("time": {"duration": -1})" + none, "at least 0"},
      {R"("time": {"duration": 1e6})" + none, "over the limit"},
      {R"("time": {"start_frame": 1.5})" + none, "a whole number"},
      {R"("time": {"duration": 1e5}, "solver": {"step_rate": 1e7})" + none, "steps, over the limit"},
      {R"("solver": {"step_rate": 60, "substeps": 2})" + none, "not both"},
      {R"("kill_bounds": {"min": [0, 0, 0], "max": [1, 0, 1]})" + none, "max must be above min"},
      {R"("shapes": {"unused": {"type": "sphere"}})" + none, R"(shapes.unused: the key "radius" is missing)"},
      {R"("shapes": {"a": {"type": "compound", "parts": [{"shape": "a"}]}})" + none, "contain itself"},
      {with_shape(R"({"type": "plane"})"), "cannot be dynamic"},
      {with_shape(R"({"type": "box", "size": [1, 0, 1]})"), "size[1]: expected a positive number, but found 0"},
      {with_shape(R"({"type": "shpere"})"), "did you mean sphere?"},
      {with_shape(R"({"tpye": "sphere"})"), "did you mean type?"},
      {with_shape(R"({"type": "compound", "parts": []})"), "parts: expected at least 1 item"},
      {with_shape(R"({"type": "hull", "points": [[0,0,0], [1,0,0], [0,1,0], [1,1,0]]})"), "shape.points: "},
      {with_ball(R"("position": [0, 1])"), "three numbers"},
      {with_ball(R"("position": [0, 1e300, 0])"), "at most 1e+15"},
      {with_ball(R"("mass": "3 kg")"), "without quotes or a unit"},
      {with_ball(R"("rotation": {"xyzw": [0, 0, 0, 0]})"), "cannot be zero"},
      {with_ball(R"("rotation": {"xyzw": [0, 0, 0, 1], "degrees": 3})"), "give one of"},
      {with_ball(R"("inertia": [1, 1, 3])"), "no real body"},
      {with_ball(R"("inertia": [[1, 2, 0], [2, 1, 0], [0, 0, 1]])"), "must be positive"},
      {with_ball(R"("inertia": [[1, 0.2, 0], [0, 1, 0], [0, 0, 1]])"), "symmetric"},
      {with_ball(R"("material": "wod")"), R"(did you mean "wood"?)"},
      {with_ball(R"("material": {"friction": 0.5, "static_friction": 0.4})"), "cannot be below friction"},
      {with_ball(R"("material": {"restitution": 1.1})"), "at most 1"},
      {with_ball(R"("material": {"colour": "#fff", "color": "#fff"})"), "not both"},
      {with_ball(R"("keys": [])"), "kinematic"},
      {with_ball(R"("type": "kinematic", "keys": [{"time": 1}, {"time": 1}])"), "must rise in time"},
      {with_ball(R"("type": "static", "velocity": [1, 0, 0])"), "surface_velocity"},
      {with_ball(R"("appear_time": 2, "vanish_time": 1)"), "later than appear_time"},
      {with_ball(R"("groups": "dust", "collides_with": "dusk")"), "did you mean dust?"},
      {R"("bodies": [)" + ball(R"("name": "a")") + "," + ball(R"("name": "a")") + "]", "already used at shot.json:1"},
      {with_ball(R"("name": "bob")") + R"(, "springs": [{"a": "bop", "stiffness": 1}])", R"(did you mean "bob"?)"},
  };
  for (const auto& bad : cases) EXPECT_TRUE(says(refusal_of([&] { scene_of(bad.first); }), bad.second)) << bad.first;
  EXPECT_TRUE(says(refusal_of([] { load(R"({"kiln": 2})"); }), "use a newer kiln"));
}

// Any other exception, or a crash, fails the test.
TEST(SceneReader, AMangledSceneIsReadOrRefused) {
  const std::string clean = read_input(KILN_SOURCE_DIR "/scenes/dice_and_coins.json", 1 << 20);
  constexpr std::string_view kLetters = "0123456789-e.,:[]{}\"/*\\ x";
  RandomStream random(1);
  const auto below = [&](std::size_t count) { return static_cast<std::size_t>(random.between(0, count)); };
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text = clean;
    const std::size_t at = below(text.size()), removed = below(3);
    text.replace(at, removed, 1, kLetters[below(kLetters.size())]);
    refused += refusal_of([&] { load(text); }).starts_with("shot.json:") ? 1 : 0;
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace kiln
