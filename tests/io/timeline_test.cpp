// Each edit has a time from which it acts. A bake that goes on from the last step before that has a fresh bake's bytes.
#include "io/scene/timeline.h"

#include <gtest/gtest.h>

#include "io/cache/cache_reader.h"
#include "io/cache/cache_writer.h"
#include "io/json/json_document.h"
#include "io/scene/read_scene.h"
#include "tests/support/scratch_folder.h"

namespace kiln {
namespace {

struct TimedEdit {
  std::string text, replacement;
  double from = 0;  // s
  std::string subject;
};

constexpr const char* kTimedBodies = R"({"kiln": 1, "time": {"duration": 1.2, "fps": 24}, "solver": {"quality": "?"},
  "shapes": {"cube": {"type": "box", "size": [0.2, 0.2, 0.2]}},
  "bodies": [
    {"name": "ground", "type": "static", "shape": {"type": "plane"}},
    {"name": "crate", "shape": "cube", "position": [0.3, 0.1, 0]},
    {"name": "ram", "type": "kinematic", "shape": "cube", "keys": [{"time": 0.1, "position": [0, 0.1, 0]},
      {"time": 0.3, "position": [0.15, 0.1, 0]}, {"time": 0.7, "position": [0.15, 0.1, 0]},
      {"time": 1, "position": [0.6, 0.1, 0]}]},
    {"name": "lift", "type": "kinematic", "shape": "cube", "interpolation": "smooth", "keys": [
      {"time": 0, "position": [2, 0.1, 0]}, {"time": 0.4, "position": [2, 0.2, 0]},
      {"time": 0.8, "position": [2, 0.4, 0]}, {"time": 1.1, "position": [2, 0.7, 0]}]},
    {"name": "load", "shape": "cube", "position": [2, 0.3, 0]},
    {"name": "shelf", "type": "kinematic", "shape": "cube", "release_time": 0.9,
     "keys": [{"time": 0.05, "position": [4, 1, 0]}]},
    {"name": "late", "shape": "cube", "position": [4, 1.25, 0], "appear_time": 0.61},
    {"name": "dozer", "shape": "cube", "position": [6, 1, 0], "asleep": true, "wake_time": 0.8},
    {"name": "wheel", "shape": "cube", "position": [8, 1, 0]},
    {"name": "beam", "shape": {"type": "box", "size": [0.6, 0.1, 0.1]}, "position": [10, 1.5, 0],
     "fracture": {"pieces": 4, "glue": {"strength": 10, "hold_until": 0.75, "release": {"time": 1}}}}],
  "joints": [{"name": "axle", "type": "hinge", "a": "wheel", "anchor": [8, 1, 0], "axis": [0, 0, 1], "motor": {"keys": [
    {"time": 0, "speed": 1}, {"time": 0.45, "speed": 2}, {"time": 0.65, "speed": 2}, {"time": 1, "speed": 5}]}}],
  "forces": [{"type": "drag", "linear": 2, "wind": [1, 0, 0], "start": 0.2, "end": 0.85, "gusts": {"speed": 1},
              "bodies": ["wheel", "beam*", "late"]},
             {"type": "explosion", "position": [0.3, 0, 0.2], "radius": 1, "speed": 2, "time": 0.95}]})";

constexpr const char* kTimedSubsystems = R"({"kiln": 1, "time": {"duration": 0.6, "fps": 24},
  "solver": {"quality": "?"},
  "bodies": [{"name": "ground", "type": "static", "shape": {"type": "plane"}},
    {"name": "ball", "shape": {"type": "sphere", "radius": 0.05}, "position": [2, 0.2, 0]}],
  "deformables": [{"name": "flag", "type": "cloth", "size": [0.4, 0.4], "resolution": 4, "position": [0, 1, 0],
    "pins": [{"at": "top_left", "release_time": 0.45}, {"at": "top_right", "keys": [{"time": 0, "position": [0, 0, 0]},
      {"time": 0.3, "position": [0, 0.1, 0]}, {"time": 0.5, "position": [0, 0.3, 0]}]}]}],
  "particles": [{"name": "dust", "position": [1, 1, 0], "rate": 100, "speed": 1, "end": 0.4},
                {"name": "burst", "position": [1, 1, 0], "count": 9, "start": 0.35}],
  "liquids": [{"name": "water", "spacing": 0.05, "fills": [{"min": [1.9, 0, -0.1], "max": [2.1, 0.1, 0.1]}], "inflows": [
    {"position": [2, 0.5, 0], "velocity": [0, -1, 0], "radius": 0.05, "start": 0.35, "end": 0.55}]}],
  "forces": [{"type": "drag", "linear": 0.1, "wind": [1, 0, 0], "start": 0.1, "end": 0.42}]})";

class Timeline : public testing::TestWithParam<const char*> {
 protected:
  static std::string replaced(std::string text, const std::string& part, const std::string& replacement) {
    return text.replace(text.find(part), part.size(), replacement);
  }

  static SceneDescription scene_of(const std::string& text) {
    JsonDocument document(replaced(text, "?", GetParam()), "shot.json");
    return read_scene(document).scene;
  }

  std::string baked(const SceneDescription& scene, const RunOptions& options, const std::string& name) {
    AtomicFile file(folder / name);
    CacheWriter cache(file);
    bake(scene, options, cache);
    file.publish();
    return folder.read(name);
  }

  void expect_exact(const std::string& text, const std::vector<TimedEdit>& edits) {
    const SceneDescription first = scene_of(text);
    std::map<double, std::string> saves;
    const auto save = [&](const Pause& pause) { saves[pause.simulated_seconds] = pause.save(); };
    const std::string unedited = baked(first, {.threads = 1, .on_pause = save}, "first.kiln");
    CacheReader frames(folder / "first.kiln");
    for (const TimedEdit& edit : edits) {
      SCOPED_TRACE(edit.text + " -> " + edit.replacement);
      const SceneDescription scene = scene_of(replaced(text, edit.text, edit.replacement));
      const SceneChange change = first_change(timeline_of(first, {}), timeline_of(scene, {}));
      EXPECT_NEAR(change.from, edit.from, 1e-12);
      EXPECT_EQ(change.subject, edit.subject);
      if (change.from == 0) continue;
      const SavedBake saved{std::prev(saves.lower_bound(change.from - foresight_of(scene)))->second,
                            [&](std::int64_t sample) { return frames.read(sample); }};
      const std::string fresh = baked(scene, {.threads = 1}, "fresh.kiln");
      EXPECT_TRUE(fresh != unedited);
      EXPECT_TRUE(baked(scene, {.threads = 1, .resume = &saved}, "resumed.kiln") == fresh);
    }
  }

  ScratchFolder folder;
};

TEST_P(Timeline, AKeyActsFromWhereItShapesTheMotion) {
  const std::string ram = R"(the keys of "ram")", lift = R"(the keys of "lift")", axle = R"(the motor of "axle")";
  expect_exact(kTimedBodies, {{"[0.6, 0.1, 0]", "[0.9, 0.1, 0]", 0.7, ram},
                              {R"("time": 0.7,)", R"("time": 0.83,)", 0.7, ram},
                              {R"("time": 0.7,)", R"("time": 0.52,)", 0.52, ram},
                              {R"(0.7, "position": [0.15)", R"(0.7, "position": [0.2)", 0.3, ram},
                              {R"("time": 0.1,)", R"("time": 0.2,)", 0.1, ram},
                              {"[0, 0.1, 0]", "[-0.1, 0.1, 0]", 0, "the bodies or " + ram},
                              {"[2, 0.7, 0]", "[2, 0.45, 0]", 0.4, lift},
                              {"[2, 0.7, 0]}", R"([2, 0.7, 0]}, {"time": 1.5, "position": [2, 2, 0]})", 0.8, lift},
                              {"[2, 0.4, 0]", "[2, 0.5, 0]", 0, lift},
                              {"[4, 1, 0]}", R"([4, 1, 0]}, {"time": 0.7}, {"time": 1, "position": [4, 2, 0]})", 0.7,
                               R"(the keys of "shelf")"},
                              {R"("speed": 5)", R"("speed": -5)", 0.65, axle},
                              {R"("time": 0.65)", R"("time": 0.9)", 0.65, axle},
                              {R"(0.65, "speed": 2)", R"(0.65, "speed": 3)", 0.45, axle}});
}

TEST_P(Timeline, ACueActsFromTheEarlierOfItsTimes) {
  expect_exact(kTimedBodies,
               {{R"("release_time": 0.9)", R"("release_time": 0.73)", 0.73, R"(the release_time of "shelf")"},
                {R"("release_time": 0.9,)", "", 0, "the bodies"},
                {R"("appear_time": 0.61)", R"("appear_time": 0.9)", 0.61, R"(the appear_time of "late")"},
                {R"("appear_time": 0.61)", R"("appear_time": 0)", 0, "the bodies"},
                {R"("wake_time": 0.8)", R"("wake_time": 0.555)", 0.555, R"(the wake_time of "dozer")"},
                {R"("lift",)", R"("lift", "vanish_time": 0.5,)", 0.5, R"(the vanish_time of "lift")"},
                {R"("hold_until": 0.75)", R"("hold_until": 0.4)", 0.4, "the hold_until of glue"},
                {R"("hold_until": 0.75,)", "", 0, "the joints and glue"},
                {R"({"time": 1})", R"({"time": 0.33})", 0.33, "the release of glue"},
                {R"({"name": "wheel")", R"({"name": "x", "shape": "cube", "appear_time": 1}, {"name": "wheel")", 0,
                 "the bodies or the joints and glue"}});
}

TEST_P(Timeline, AForceActsFromItsStart) {
  const std::string list = R"("forces": [)", blast = "an impulse or explosion";
  expect_exact(
      kTimedBodies,
      {{R"("speed": 2, "time")", R"("speed": 4, "time")", 0.95, blast},
       {R"("time": 0.95)", R"("time": 0.5)", 0.5, blast},
       {list, list + R"({"type": "impulse", "impulse": [0, 9, 0], "body": "crate", "time": 0.66},)", 0.66, blast},
       {list, list + R"({"type": "uniform", "acceleration": [0, 12, 0], "start": 0.68},)", 0.68, "a force"},
       {R"("end": 0.85)", R"("end": 0.6)", 0.6, "the end of a force"},
       {R"("linear": 2)", R"("linear": 3)", 0.2, "a force"},
       {list, list + R"({"type": "water", "level": 1, "start": 1},)", 0, "whether there is water"}});
}

TEST_P(Timeline, ClothParticlesAndLiquidGoOnExactly) {
  const std::string list = R"("forces": [)", pin = R"(a pin of "flag")", inflow = R"(an inflow of "water")";
  expect_exact(kTimedSubsystems,
               {{R"("release_time": 0.45)", R"("release_time": 0.33)", 0.33, pin},
                {R"(, "release_time": 0.45)", "", 0, "the deformables"},
                {"[0, 0.3, 0]", "[0.2, 0, 0]", 0.3, pin},
                {R"("end": 0.4})", R"("end": 0.5})", 0.4, R"(the emitter of "dust")"},
                {R"("rate": 100)", R"("rate": 200)", 0, R"(the emitter of "dust")"},
                {R"("count": 9, "start": 0.35)", R"("count": 20, "start": 0.5)", 0.35, R"(the emitter of "burst")"},
                {R"("start": 0.35, "end")", R"("start": 0.4, "end")", 0.25, inflow},
                {R"("end": 0.55)", R"("end": 0.45)", 0.35, inflow},
                {R"("end": 0.42)", R"("end": 0.31)", 0.31, "the end of a force"},
                {list, list + R"({"type": "explosion", "position": [1, 0, 0], "radius": 3, "speed": 1, "time": 0.37},)",
                 0.37, "an impulse or explosion"},
                {list, list + R"({"type": "uniform", "force": [1, 0, 0], "body": "dust", "start": 0.5},)", 0,
                 R"(a force in newtons on "dust")"}});
}

// Which of two bodies in one place is simulated first depends on all their values.
TEST_P(Timeline, ALateValueThatReordersTwinsActsFromTheStart) {
  expect_exact(R"({"kiln": 1, "time": {"duration": 0.2}, "solver": {"quality": "?"}, "bodies": [
      {"name": "a", "shape": {"type": "sphere", "radius": 1}, "vanish_time": 3},
      {"name": "b", "shape": {"type": "sphere", "radius": 1}, "vanish_time": 4}]})",
               {{R"("vanish_time": 3)", R"("vanish_time": 5)", 0, "the bodies"}});
}

INSTANTIATE_TEST_SUITE_P(Qualities, Timeline, testing::Values("draft", "film"));

}  // namespace
}  // namespace kiln
