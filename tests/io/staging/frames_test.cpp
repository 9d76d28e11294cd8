// Moments that are given as frames.
#include <regex>

#include "io/json/json_document.h"
#include "io/scene/fingerprint.h"
#include "io/scene/read_scene.h"
#include "tests/support/input_errors.h"
#include "tests/support/scratch_folder.h"

namespace kiln {
namespace {

// A frame is 1/32 s of physics, and the clock starts at frame 985.
const std::string kSlowShot = R"("time": {"fps": 16, "start_frame": 1001, "pre_roll": 0.5, "time_scale": 0.5})";

LoadedScene shot_of(const std::string& members, const std::vector<SceneOverride>& overrides = {}) {
  JsonDocument document(R"({"kiln": 1, )" + members + "}", KILN_SOURCE_DIR "/tests/io/shot.json");
  return read_scene(document, {overrides});
}

std::string appearing_at(const std::string& moment) {
  return R"("bodies": [{"shape": {"type": "sphere", "radius": 1}, "appear_time": )" + moment + "}]";
}

TEST(Frames, ServeForEveryMomentAsTheirSecondsDo) {
  const std::string members = kSlowShot + R"(, "shapes": {"ball": {"type": "sphere", "radius": 1}},
    "bodies": [
      {"name": "a", "shape": "ball", "appear_time": SOON, "vanish_time": LATE, "asleep": true, "wake_time": SOON},
      {"name": "b", "shape": "ball", "type": "kinematic", "release_time": LATE,
       "keys": [{"time": BEFORE}, {"time": SOON, "position": [0, 5, 0]}]},
      {"name": "c", "type": "kinematic", "shape": {"type": "mesh", "vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 0]],
       "triangles": [[0, 1, 2]], "deform": {"start": SOON, "keys": [{"time": SOON}, {"time": LATE, "scale": 2}]}}},
      {"name": "set", "import": "sliding_triangle.gltf", "start": SOON},
      {"name": "doll", "import": "two_bones.gltf", "ragdoll": {"release_time": SOON}}],
    "joints": [{"type": "hinge", "a": "a", "anchor": [0, 0, 0], "axis": [0, 0, 1],
                "motor": {"keys": [{"time": SOON, "speed": 0}, {"time": LATE, "speed": 9}]}}],
    "forces": [{"type": "impulse", "bodies": "a", "impulse": [1, 0, 0], "time": LATE},
               {"type": "uniform", "acceleration": [1, 0, 0], "start": SOON, "end": LATE}],
    "deformables": [{"type": "rope", "from": [0, 9, 0], "to": [1, 9, 0], "pins": [{"at": "start", "release_time": LATE}]}],
    "particles": [{"name": "dust", "rate": 1, "start": SOON, "end": LATE}],
    "liquids": [{"name": "water", "spacing": 0.1,
                 "inflows": [{"position": [5, 5, 0], "velocity": [0, -1, 0], "radius": 0.3, "start": SOON, "end": LATE}]}],
    "outcomes": [{"type": "asleep", "by": LATE}])";
  const auto with = [&](const char* before, const char* soon, const char* late) {
    std::string text = members;
    for (const auto& [word, moment] : {std::pair("BEFORE", before), {"SOON", soon}, {"LATE", late}})
      text = std::regex_replace(text, std::regex(word), moment);
    return shot_of(text);
  };
  const LoadedScene frames = with(R"({"frame": 977})", R"({"frame": 1009})", R"({"frame": 1017.5})");
  EXPECT_EQ(fingerprint_of(frames.scene, {}), fingerprint_of(with("-0.25", "0.75", "1.015625").scene, {}));
  EXPECT_EQ(frames.outcomes.at(0).by, 1.015625);
  EXPECT_EQ(frames.outcomes.at(0).claim, "all asleep by frame 1017.5");
}

TEST(Frames, AreTheVeryTimesOfTheirSamples) {
  const SceneDescription scene = shot_of(R"("time": {"fps": "24000/1001", "pre_roll": 0.3, "time_scale": 0.7}, )" +
                                         appearing_at(R"({"frame": 38})"))
                                     .scene;
  EXPECT_NEAR(scene.bodies[0].appear_time, 0.3 + 0.7 * 37 * 1001 / 24000, 1e-15);
  EXPECT_EQ(scene.bodies[0].appear_time, sample_time(scene.timing, 37).simulation_time);
}

TEST(Frames, FollowTheMainSceneAndItsOverrides) {
  const ScratchFolder folder;
  folder.write("part.json", R"({"kiln": 1, "time": {"fps": 100}, )" + appearing_at(R"({"frame": 1009})") + "}");
  const std::string members = kSlowShot + R"(, "include": ")" + (folder / "part.json").string() + '"';
  EXPECT_EQ(shot_of(members).scene.bodies.at(0).appear_time, 0.75);
  EXPECT_EQ(shot_of(members, {{"time.fps", "8", "--fps"}}).scene.bodies.at(0).appear_time, 1);
}

TEST(Frames, MayReachBackToTheStartOfThePreRollAndNoFarther) {
  // 0.3 - 3 × 0.1 is not 0 in doubles.
  const std::string rounded = R"("time": {"fps": 1, "pre_roll": 0.3, "time_scale": 0.1}, )";
  EXPECT_EQ(shot_of(rounded + appearing_at(R"({"frame": -2})")).scene.bodies[0].appear_time, 0);

  const auto refusal = [](const std::string& moment) {
    return refusal_of([&] { shot_of(kSlowShot + ", " + appearing_at(moment)); });
  };
  EXPECT_TRUE(says(refusal(R"({"frame": 977})"),
                   "appear_time.frame: frame 977 is at -0.25 s, before the physics clock starts at frame 985; give"));
  EXPECT_TRUE(says(refusal(R"({"frame": 1e9})"), "give a frame nearer to the shot"));
  EXPECT_TRUE(says(refusal(R"("1020")"), R"(expected a number of seconds, or a frame such as {"frame": 1020})"));
  EXPECT_TRUE(says(refusal(R"({"frames": 1020})"), "did you mean frame?"));
}

}  // namespace
}  // namespace kiln
