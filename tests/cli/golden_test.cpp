// diff, golden and a scene's outcomes.
#include "core/scene/keywords.h"
#include "io/jobs/golden/golden_case.h"
#include "io/jobs/golden/junit.h"
#include "tests/cli/program.h"
#include "tests/support/input_errors.h"

namespace kiln {
namespace {

class Comparing : public ProgramTest {
 protected:
  Comparing() {
    std::filesystem::create_directory(folder / "g");
    write_shot("");
  }

  // The crate lands and sleeps, and the ball falls past the floor from frame 6.
  void write_shot(const std::string& more) const {
    folder.write("g/shot.json", R"({"kiln": 1, "time": {"duration": 2}, )" + more + R"( "bodies": [
        {"name": "floor", "type": "static", "shape": {"type": "box", "size": [4, 1, 4]}, "position": [0, -0.5, 0]},
        {"name": "crate", "shape": {"type": "box", "size": [1, 1, 1]}, "position": [0, 0.6, 0]},
        {"name": "ball", "shape": {"type": "sphere", "radius": 0.1}, "position": [9, 0, 0], "appear_time": 0.2}]})");
  }

  // Expects the status, and each of the texts in what was printed.
  void expect_run(const Arguments& arguments, int status, const std::vector<std::string>& texts = {}) {
    const Outcome outcome = kiln(arguments);
    EXPECT_EQ(outcome.status, status) << outcome.out << outcome.err;
    for (const std::string& text : texts) EXPECT_TRUE(says(outcome.out + outcome.err, text));
  }

  void bake(const std::string& cache, Arguments options = {}) {
    options.insert(options.begin(), {"bake", "g/shot.json", "-o", cache});
    expect_run(options, 0);
  }

  void expect_outcome(const std::string& outcome, const std::string& miss, Arguments options = {}) {
    write_shot(R"("kill_bounds": {"min": [-20, -5, -20], "max": [20, 20, 20]}, "outcomes": [)" + outcome + "],");
    options.insert(options.begin(), {"bake", "g/shot.json", "-o", "a.kiln"});
    expect_run(options, miss.empty() ? 0 : 1, {miss.empty() ? "1 of 1 met" : miss});
  }

  // 1 mm/s for the ball, at 1.02 s, which is between frames 26 and 27.
  const std::string nudge =
      R"("forces": [{"type": "impulse", "body": "ball", "time": 1.02, "impulse": [0.004188790204786391, 0, 0]}],)";
};

TEST_F(Comparing, DiffNamesTheFirstAndTheLargestDifference) {
  bake("a.kiln");
  bake("same.kiln", {"--threads", "2"});
  write_shot(nudge);
  bake("b.kiln");
  expect_run({"diff", "a.kiln", "same.kiln"}, 0, {"are the same: 51 frames of 3 bodies", "version are the same"});
  expect_run({"diff", "a.kiln", "b.kiln"}, 1,
             {"first difference: frame 27, body \"ball\": position by 2e-05 m", "25 of 51 frames and 1 of 3 bodies",
              "largest difference in position: 0.00098 m, frame 51, body \"ball\"", "the inputs changed"});
}

TEST_F(Comparing, DiffTakesATolerancePerQuantity) {
  bake("a.kiln");
  write_shot(nudge);
  bake("b.kiln");
  expect_run({"diff", "a.kiln", "b.kiln", "--tolerance", "0.002"}, 0, {"within the tolerances", "0.00098 m"});
  expect_run({"diff", "a.kiln", "b.kiln", "--tolerance", "inf", "--position-tolerance", "0.00051"}, 1, {"frame 40,"});
  expect_run({"diff", "a.kiln", "b.kiln", "--position-tolerance", "1"}, 1,
             {"frame 27, body \"ball\": velocity by 0.001 m/s"});
  for (const char* bad : {"-1", "nan", "1mm", ""}) expect_run({"diff", "a.kiln", "b.kiln", "--tolerance", bad}, 2);
  write_shot("");
  bake("turned.kiln", {"--set", R"(bodies.ball.rotation={"euler_xyz": [0, 1e-9, 0]})"});
  expect_run({"diff", "a.kiln", "turned.kiln"}, 1, {"rotation by 1e-09 degrees"});
}

TEST_F(Comparing, AMissingBodyOrFrameIsADifferenceAtAnyTolerance) {
  bake("a.kiln");
  bake("short.kiln", {"--frames", "3-49"});
  bake("renamed.kiln", {"--set", "bodies.ball.name=zed"});
  expect_run({"diff", "a.kiln", "short.kiln", "--tolerance", "inf"}, 1,
             {"4 frames missing from short.kiln: the first is 1 and the last 51"});
  expect_run({"diff", "short.kiln", "a.kiln"}, 1, {"4 frames missing from short.kiln"});
  expect_run({"diff", "a.kiln", "renamed.kiln", "--tolerance", "inf"}, 1,
             {"bodies missing from renamed.kiln: \"ball\"", "bodies missing from a.kiln: \"zed\""});
  EXPECT_FALSE(says(kiln({"diff", "a.kiln", "renamed.kiln"}).out, "largest"));  // the others are paired by name
  bake("late.kiln", {"--set", "bodies.ball.appear_time=0.3"});
  bake("fast.kiln", {"--fps", "24"});
  expect_run({"diff", "a.kiln", "late.kiln", "--tolerance", "inf"}, 1, {"it is absent in late.kiln only"});
  expect_run({"diff", "a.kiln", "fast.kiln"}, 1, {"the frame rate is 25 in a.kiln, and 24", "the settings changed"});
  expect_run({"diff", "a.kiln", "g/shot.json"}, 2);
}

TEST_F(Comparing, OnlyUpdateWritesGoldens) {
  expect_run({"golden", "check", "g"}, 1, {"shot.golden.kiln is missing"});
  EXPECT_FALSE(std::filesystem::exists(folder / "g/shot.golden.kiln"));
  expect_run({"golden", "update", "g"}, 0, {"new        shot", "51 frames of 3 bodies"});
  const std::string golden = folder.read("g/shot.golden.kiln");
  bake("a.kiln");
  expect_run({"diff", "a.kiln", "g/shot.golden.kiln"}, 0, {"are the same: 51 frames", "version are the same"});
  expect_run({"golden", "check", "g", "--keep", "failed"}, 0, {"1 test: 1 passed"});
  EXPECT_TRUE(std::filesystem::is_empty(folder / "failed"));
  expect_run({"golden", "update", "g"}, 0, {"1 test: 1 unchanged"});

  write_shot(nudge);
  expect_run({"golden", "check", "g", "--keep", "failed"}, 1, {"frame 27, body \"ball\"", "the inputs changed"});
  expect_run({"diff", "a.kiln", "failed/shot.kiln"}, 1);
  EXPECT_NE(folder.read("failed/shot.html").find("<template id=\"golden\">"), std::string::npos);
  expect_run({"golden", "check", "g", "--tolerance", "0.01"}, 0);
  expect_run({"golden", "check", "g", "--junit", "g/shot.golden.kiln"}, 2);
  EXPECT_TRUE(golden == folder.read("g/shot.golden.kiln"));
  expect_run({"golden", "update", "g"}, 0, {"changed    shot", "frame 27, body \"ball\"", "0.00098 m"});
  expect_run({"golden", "check", "g"}, 0);
}

TEST_F(Comparing, AGoldenMayBeHashes) {
  expect_run({"golden", "update", "g"}, 0);
  expect_run({"golden", "update", "g", "--store", "hashes"}, 0, {"the frames are the same"});
  EXPECT_FALSE(std::filesystem::exists(folder / "g/shot.golden.kiln"));
  expect_run({"golden", "check", "g"}, 0);

  // Another solver that gives the same frames passes, and changes no file.
  std::string hashes = folder.read("g/shot.golden.json");
  folder.write("g/shot.golden.json", hashes.insert(hashes.find("\"solver\": \"") + 11, "old"));
  expect_run({"golden", "check", "g"}, 0);
  expect_run({"golden", "update", "g"}, 0, {"unchanged"});
  EXPECT_EQ(folder.read("g/shot.golden.json"), hashes);
  write_shot(nudge);
  expect_run(
      {"golden", "check", "g"}, 1,
      {"first difference: frame 27", "bodies that differ: \"ball\"\n", "the inputs and the solver's version changed"});
}

TEST_F(Comparing, ACaseFileSaysHowToTestASceneElsewhere) {
  std::filesystem::create_directory(folder / "cases");
  const auto write_case = [&](const std::string& keys) {
    folder.write("cases/c.json", R"({"kiln_golden": 1, "scene": "..\\g\\shot.json", )" + keys + "}");
  };
  folder.write("cases/start.json", R"({"kiln_state": 1, "bodies": [{"name": "crate", "position": [0, 9, 0]}]})");
  write_case(R"("set": {"time.duration": 1.2}, "state": "start.json", "tolerance": {"position": 1, "velocity": 1})");
  expect_run({"golden", "update", "cases"}, 0, {"1 test: 1 new", "31 frames"});
  bake("a.kiln", {"--duration", "1.2", "--state", "cases/start.json"});
  expect_run({"diff", "a.kiln", "cases/c.golden.kiln"}, 0);
  write_shot(nudge);
  expect_run({"golden", "check", "cases"}, 0);
  write_case(R"("set": {"time.duration": 1}, "store": "cache")");
  expect_run({"golden", "check", "cases"}, 1, {"5 frames missing from the bake"});
  write_case(R"("set": {"time.duratoin": 1})");
  expect_run({"golden", "check", "cases"}, 2, {"c.json:1", "did you mean duration?"});
  write_case(R"("store": "hashes", "tolerance": 1)");
  expect_run({"golden", "check", "cases"}, 2, {"only a cache"});
  write_case(R"("store": "none")");
  expect_run({"golden", "check", "cases"}, 2, {"states none"});
  write_case(R"("store": "none", "set": {"outcomes": [{"type": "asleep", "body": "crate"}]})");
  expect_run({"golden", "check", "cases"}, 0);
  write_case(R"("set": {"outcomes": [{"type": "asleep"}]})");
  const std::string golden = folder.read("cases/c.golden.kiln");
  expect_run({"golden", "update", "cases"}, 1, {"refused", "\"ball\" is awake"});
  EXPECT_TRUE(golden == folder.read("cases/c.golden.kiln"));
}

TEST_F(Comparing, JunitHasEveryTestWhateverGoesWrong) {
  expect_run({"golden", "update", "g"}, 0);
  folder.write("g/<a & b>.json", folder.read("g/shot.json"));
  folder.write("g/broken.json", "{\"kiln\": 1,");
  folder.write("g/gone.golden.json", "{}");
  expect_run({"golden", "check", (folder / "g").string(), "--junit", "r.xml"}, 2,
             {"3 tests: 1 failed, 1 in error, 1 passed", "gone.golden.json belongs to no scene"});
  const std::string xml = folder.read("r.xml");
  EXPECT_TRUE(says(xml, R"(<testsuite name="g" tests="3" failures="1" errors="1")"));
  EXPECT_TRUE(says(xml, "name=\"&lt;a &amp; b&gt;\">\n      <failure message=\"the golden &lt;a"));
  EXPECT_TRUE(says(xml, "<error message=\"broken.json:1"));
  EXPECT_TRUE(says(xml, R"(<testcase classname="g" name="shot"/>)"));
  EXPECT_TRUE(
      says(junit_text("\x01\xff\xc3\xa9\xed\xa0\x80", {}), "\"&#xFFFD;&#xFFFD;\xc3\xa9&#xFFFD;&#xFFFD;&#xFFFD;\""));

  expect_run({"golden", "check", "g", "--only", "sh*"}, 0);
  expect_run({"golden", "check", "g", "--only", "nothing"}, 2);
  expect_run({"golden", "check", "."}, 2, {"holds no scene"});
  expect_run({"golden", "chekc", "g"}, 2, {"did you mean check?"});
  folder.write("g/shot.golden.kiln", folder.read("g/shot.golden.kiln").substr(0, 900));
  expect_run({"golden", "check", "g", "--only", "shot"}, 2, {"damaged"});
  expect_run({"golden", "update", "g", "--only", "shot"}, 0, {"could not be read"});
  expect_run({"golden", "check", "g", "--only", "shot"}, 0);
}

// The ball falls 5 m in 1.01 s from 0.2 s, so it is lost between frames 31 and 32.
TEST_F(Comparing, ABakeThatMissesAnOutcomeExitsWithOne) {
  expect_outcome(R"({"type": "asleep", "by": 1.8})", "");
  expect_outcome(R"({"type": "asleep", "by": 0.1})", "(all asleep by 0.1 s): \"crate\" is awake in frame 3");
  expect_outcome(R"({"type": "asleep", "by": 5})", "are awake in frame 7", {"--duration", "0.24"});
  expect_outcome(R"({"type": "asleep", "by": 1})", "the first frame is later", {"--pre-roll", "1.5"});
  expect_outcome(R"({"type": "none_lost"})", "\"ball\" left kill_bounds in frame 32");
  expect_outcome(R"({"type": "none_lost"})", "\"ball\" left kill_bounds in frame 1", {"--pre-roll", "1.5"});
  expect_outcome(R"({"type": "none_lost"})", "", {"--set", "bodies.ball.vanish_time=0.5", "--pre-roll", "1"});
  expect_outcome(R"({"type": "none_lost", "bodies": "cr*"})", "");
  expect_outcome(R"({"type": "overlap", "under": 0.001})", "");
  expect_outcome(R"({"type": "overlap", "under": 0.001})", "overlap by 0.1 m in frame 1",
                 {"--set", "bodies.crate.position[1]=0.4"});
  const std::string region = R"("region": {"centre": [0, 0.5, 0], "radius": 0.01}})";
  expect_outcome(R"({"type": "ends_in", "body": "crate", )" + region, "");
  expect_outcome(R"({"type": "ends_in", "body": "crate", )" + region, "\"crate\" is at [0, 0.6, 0]",
                 {"--duration", "0"});
  expect_outcome(R"({"type": "ends_in", "body": "ball", )" + region, "\"ball\" is absent in frame 51",
                 {"--report", "r.json"});
  EXPECT_TRUE(says(folder.read("r.json"), "\"met\": false"));
  expect_run({"info", "a.kiln"}, 0, {"51 (1 to 51)"});  // the outputs are written all the same

  write_shot(R"("outcomes": [{"type": "none_lost"}],)");
  expect_run({"check", "g/shot.json"}, 2, {"outcomes[0]", "kill_bounds"});
}

TEST_F(Comparing, NeitherSkippingNorResumingHidesAMiss) {
  expect_outcome(R"({"type": "none_lost", "body": "crate"})", "", {"--if-stale"});
  expect_run({"bake", "g/shot.json", "-o", "a.kiln", "--if-stale"}, 0, {"nothing to bake"});
  for (int i = 0; i < 2; ++i) expect_outcome(R"({"type": "none_lost"})", "in frame 32", {"--if-stale"});
  expect_outcome(R"({"type": "none_lost"})", "in frame 32", {"--checkpoint", "kept"});
  expect_outcome(R"({"type": "none_lost"})", "in frame 32", {"--checkpoint", "kept", "--resume", "--duration", "3"});
}

TEST(GoldenFolder, CoversEverySceneAndIntegrator) {
  const std::filesystem::path root = KILN_SOURCE_DIR;
  std::set<std::string> scenes;
  std::set<Integrator> integrators;
  for (const std::filesystem::path& file : list_golden_folder(root / "golden").cases) {
    const GoldenCase test = read_golden_case(file);
    EXPECT_TRUE(std::filesystem::exists(golden_path(file, test.form.value_or(GoldenForm::kCache)))) << file;
    scenes.insert(test.scene.filename());
    if (std::ranges::count(test.overrides, "solver.integrator", &SceneOverride::path) > 0) {
      integrators.insert(read_scene(test.scene, {test.overrides}).scene.solver.integrator);
    }
  }
  for (const std::filesystem::path& scene : list_golden_folder(root / "scenes").cases) {
    EXPECT_TRUE(scenes.contains(scene.filename())) << "add a case for " << scene << " to golden/";
  }
  EXPECT_EQ(integrators.size(), words_of(Integrator{}).size());
  std::uintmax_t bytes = 0;
  for (const auto& entry : std::filesystem::directory_iterator(root / "golden")) bytes += entry.file_size();
  EXPECT_LT(bytes, 5'000'000);
}

}  // namespace
}  // namespace kiln
