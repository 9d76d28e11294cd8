// kiln wedge, and the lists, names and page beneath it. tests/tutorials/wedge tries it on a real Slurm.
#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "io/jobs/resume/checkpoint_file.h"
#include "io/jobs/wedge/manifest.h"
#include "io/jobs/wedge/results.h"
#include "io/jobs/wedge/value_list.h"
#include "tests/cli/program.h"
#include "tests/support/input_errors.h"

namespace kiln {
namespace {

using testing::ElementsAre;

TEST(WedgeValues, RangesAreExactInDecimals) {
  EXPECT_THAT(read_value_list("-0.3..0.3:0.15", ""), ElementsAre("-0.3", "-0.15", "0", "0.15", "0.3"));
  EXPECT_THAT(read_value_list("0.1..0.3:0.1", ""), ElementsAre("0.1", "0.2", "0.3"));
  EXPECT_THAT(read_value_list("9..0:4, 20..21,7..7", ""), ElementsAre("9", "5", "1", "20", "21", "7"));
  EXPECT_THAT(read_value_list("1e5..3e5:1e5", ""), ElementsAre("100000", "200000", "300000"));
}

TEST(WedgeValues, JsonAndTextStayWhole) {
  EXPECT_THAT(read_value_list(R"([1, 2], {"a": "],"},"x,\"y", it's 5" ,../a.obj)", ""),
              ElementsAre("[1, 2]", R"({"a": "],"})", R"("x,\"y")", "it's 5\"", "../a.obj"));
}

TEST(WedgeValues, SlipsAreNamed) {
  const std::map<std::string, std::string> slips{
      {"", "missing"},          {"1,,2", "missing"},      {"[1,2", "bracket"},      {"\"a", "quote"},
      {"0..1:0", "not 0"},      {"1..x", "FIRST..LAST"},  {"0...5", "FIRST"},       {"0.2..0.8", "needs a step"},
      {"1..3,2", "2 is there"}, {"0..1e14", "more than"}, {"0..1e300", "15 digits"}};
  for (const auto& slip : slips) {
    EXPECT_TRUE(says(refusal_of([&] { read_value_list(slip.first, "--vary"); }), slip.second));
  }
}

TEST(WedgeNames, AreSafeAndDistinct) {
  const Wedge wedge{.axes = {{"a.x", {"1", "a b", "a_b", "A b", "../..", std::string(999, 'y')}}, {"b.x", {"1", "2"}}}};
  std::set<std::string> names;
  for (std::size_t i = 0; i < wedge.size(); ++i) names.insert(wedge.name(i));
  EXPECT_EQ(names.size(), 12);
  EXPECT_THAT(names, testing::Each(testing::MatchesRegex("a[a-z0-9._-]{1,120}")));
  EXPECT_EQ(wedge.name(1), "a.x_1_b.x_2");
}

class Wedging : public ProgramTest {
 protected:
  Wedging() {
    write_scene("");
    environment["PATH"] = folder / "bin";  // so that no real sbatch is ever found
  }

  void write_scene(const std::string& more) {
    folder.write("s.json", R"({"kiln": 1, "time": {"duration": 0.4}, "solver": {"quality": "draft"}, )" + more + R"(
        "sleep": {"enabled": false}, "bodies": [{"name": "ground", "type": "static", "shape": {"type": "plane"}},
        {"name": "ball", "shape": {"type": "sphere", "radius": 0.1}, "position": [0, 0.5, 0], "velocity": [1, 0, 0]},
        {"name": "die", "shape": {"type": "box", "size": [0.1, 0.1, 0.1]},
         "scatter": {"count": 2, "region": {"min": [3, 0, 3], "max": [4, 1, 4]}}}]})");
  }

  static Arguments line(const Arguments& more = {}, const std::string& to = "w") {
    Arguments words{"wedge", "s.json", "-o", to, "--vary", "bodies.ball.mass=1,2", "--seeds", "1..2"};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  std::string run(const Arguments& arguments, int status = 0) {
    const Outcome outcome = kiln(arguments);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return outcome.err;
  }

  std::string statuses() const {
    const std::vector<CsvRow> rows = csv("w/wedge.csv");
    const auto column = std::ranges::find(rows.at(0), "status") - rows[0].begin();
    std::string words;
    for (std::size_t i = 1; i < rows.size(); ++i) words += (i > 1 ? " " : "") + rows[i].at(column);
    return words;
  }

  bool has(const std::string& name) const { return std::filesystem::exists(folder / name); }

  void install_sbatch(const std::string& body) {
    std::filesystem::create_directory(folder / "bin");
    folder.write("bin/sbatch", "#!/bin/bash\n" + body);
    std::filesystem::permissions(folder / "bin/sbatch", std::filesystem::perms::owner_all);
  }

  // Signals a wedge whose bake would take hours, and then has it resume to a nearer end.
  void expect_resumes_after(int signal, bool reaches_the_bake = false) {
    const std::string checkpoint = "w/seed_1/report.json.checkpoint";
    const pid_t process =
        start({"wedge", "s.json", "-o", "w", "--seeds=1,2", "-j1", "--duration=1e5", "--checkpoint-every=0"});
    for (int wait = 0; wait < 60'000 && !has(checkpoint); ++wait)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    run({"wedge", "w", "--collect"}, 1);
    EXPECT_EQ(statuses(), "running waiting");
    if (reaches_the_bake) {
      const std::string id = std::to_string(process);
      pid_t bake = 0;
      std::ifstream("/proc/" + id + "/task/" + id + "/children") >> bake;
      EXPECT_GT(bake, 0);
      kill(process, SIGSTOP);  // so that it records nothing
      if (bake > 0) kill(bake, signal);
    }
    kill(process, signal);
    EXPECT_EQ(wait_for(process).status, 128 + signal);
    for (int wait = 0; wait < 1000 && statuses() != "stopped waiting"; ++wait) run({"wedge", "w", "--collect"}, 1);
    ASSERT_EQ(statuses(), "stopped waiting");

    const std::string duration = std::to_string(read_checkpoint(folder / checkpoint).samples / 25 + 1);
    run({"wedge", "s.json", "-o", "w", "--seeds=1,2", "--duration", duration});
    EXPECT_TRUE(says(folder.read("w/seed_1/log.txt"), "resuming from"));
    EXPECT_FALSE(has(checkpoint));
    run({"bake", "s.json", "--set", "seed=1", "--duration", duration, "-o", "a.kiln"});
    EXPECT_TRUE(folder.read("a.kiln") == folder.read("w/seed_1/bake.kiln"));
  }
};

TEST_F(Wedging, EachVariationIsAPlainBake) {
  run(line({"--format", "usda", "--usd-layout", "instancer", "--fps", "30"}));
  EXPECT_EQ(statuses(), "done done done done");
  EXPECT_EQ(csv("w/wedge.csv")[3][1], "mass_2_seed_1");
  run({"bake", "s.json", "--set=bodies.ball.mass=2", "--set=seed=1", "--fps=30", "--usd-layout=instancer", "-o",
       "bake.kiln", "-o", "bake.usda", "-o", "bake.html"});
  for (const std::string name : {"bake.kiln", "bake.usda", "bake.html"}) {
    EXPECT_TRUE(folder.read(name) == folder.read("w/mass_2_seed_1/" + name)) << name;
  }
  EXPECT_TRUE(says(run({"wedge", "w/wedge.json"}), "nothing to bake"));
}

TEST_F(Wedging, TheScenesSeedIsAddedToEveryOther) {
  const std::string box = R"("shape": {"type": "box", "size": [1, 1, 1]}, "position": [20, 9, 0], )";
  for (const std::string& part :
       {R"("bodies": [{)" + box + R"("grid": {"count": [2, 1, 1], "jitter": 0.1, "seed": #}}])",
        R"("bodies": [{)" + box + R"("stack": {"levels": 2, "jitter": 0.1, "seed": #}}])",
        R"("bodies": [{)" + box + R"("scatter": {"count": 1, "region": {"min": [0,0,0], "max": [9,9,9]}, "seed": #}}])",
        R"("bodies": [{)" + box + R"("fracture": {"pieces": 3, "seed": #}}])",
        R"("bodies": [{)" + box +
            R"("mass": 1}], "forces": [{"type": "drag", "linear": 1, "gusts": {"speed": 1, "seed": #}}])"}) {
    folder.write("top.json", R"({"kiln": 1, "time": {"duration": 0.04}, "include": "part.json"})");
    const auto baked = [&](const char* own, const std::string& added) {
      folder.write("part.json", R"({"kiln": 1, )" + std::string(part).replace(part.find('#'), 1, own) + "}");
      run({"bake", "top.json", "--set", "seed=" + added, "-o", "a.csv"});
      return folder.read("a.csv");
    };
    EXPECT_EQ(baked("2", "3"), baked("5", "0")) << part;
    EXPECT_NE(baked("2", "3"), baked("2", "0")) << part;
  }
}

TEST_F(Wedging, ASecondRunDoesOnlyWhatIsMissing) {
  run(line());
  const std::string page = folder.read("w/wedge.html");
  std::filesystem::remove_all(folder / "w/mass_1_seed_2");
  folder.write("w/mass_2_seed_2/bake.kiln", "damaged");
  run({"wedge", "w", "--collect"}, 1);
  EXPECT_EQ(statuses(), "done waiting done stale");
  EXPECT_TRUE(says(run({"wedge", "w"}), "baking 2 of 4"));
  EXPECT_TRUE(page == folder.read("w/wedge.html"));
  EXPECT_TRUE(says(run(line({"--seeds", "0..2"})), "baking 2 of 6"));
  write_scene(R"("gravity": [0, -1, 0],)");
  EXPECT_TRUE(says(run({"wedge", "w"}), "baking 6 of 6"));
}

TEST_F(Wedging, AMissIsAResultAndIsNotBakedAgain) {
  write_scene(R"("outcomes": [{"type": "ends_in", "body": "ball", "region": {"centre": [0, 0, 0], "radius": 1}}],)");
  run({"wedge", "s.json", "-o", "w", "--vary", "bodies.ball.velocity[0]=0,9"});
  EXPECT_EQ(statuses(), "done missed");
  EXPECT_TRUE(says(run({"wedge", "w", "--strict"}, 1), "nothing to bake"));
  run({"wedge", "w", "--strict", "--index", "0"});
  run({"wedge", "w", "--strict", "--index", "1"}, 1);
}

TEST_F(Wedging, AFailureSparesTheRest) {
  // Each value is sound with the first of the other list.
  const Arguments words{
      "wedge", "s.json", "-o", "w", "--vary", "bodies.die.scatter.count=1,3", "--vary", "bodies.die.scatter.gap=0,50"};
  EXPECT_TRUE(says(run(words, 2), "variation 3 (count_3_gap_50) failed"));
  EXPECT_EQ(statuses(), "done done done failed");
  EXPECT_TRUE(says(folder.read("w/wedge.csv"), "found room"));
  run({"wedge", "w", "--collect"}, 3);
  EXPECT_TRUE(says(run(words, 2), "baking 1 of 4"));
}

TEST_F(Wedging, AFullDiskIsRecoveredFrom) {
  largest_file = 20'000;
  run(line(), 3);
  largest_file = 0;
  run({"wedge", "w", "--collect"}, 3);
  EXPECT_EQ(statuses(), "failed failed failed failed");
  run({"wedge", "w"});
  EXPECT_FALSE(has("w/mass_1_seed_1/error.txt"));
}

TEST_F(Wedging, TasksMayAllRunAtOnceAndTwice) {
  std::vector<pid_t> tasks(8);
  for (std::size_t i = 0; i < tasks.size(); ++i) tasks[i] = start(line({"--index", std::to_string(i % 4)}));
  for (const pid_t task : tasks) EXPECT_EQ(wait_for(task).status, 0);
  run(line({}, "calm"));
  for (const std::string name : {"wedge.json", "wedge.csv", "wedge.html"}) {
    EXPECT_TRUE(folder.read("w/" + name) == folder.read("calm/" + name)) << name;
  }
  const Wedge wedge = read_manifest(folder / "w");
  for (std::size_t i = 0; i < 4; ++i) EXPECT_EQ(folder.read("w/" + wedge.name(i) + "/log.txt").rfind("$ "), 0);
}

TEST_F(Wedging, AStoppedWedgeResumes) { expect_resumes_after(SIGTERM); }
TEST_F(Wedging, AKilledWedgeResumes) { expect_resumes_after(SIGKILL); }
TEST_F(Wedging, AWedgeKilledWithItsBakeResumes) { expect_resumes_after(SIGKILL, /*reaches_the_bake=*/true); }

TEST_F(Wedging, ItCanBeMovedWithItsScene) {
  EXPECT_EQ(kiln(line({"--plan"})).out, "4\n");
  std::filesystem::create_directory(folder / "far");
  for (const std::string name : {"w", "s.json"}) std::filesystem::rename(folder / name, folder / ("far/" + name));
  EXPECT_TRUE(says(run({"wedge", "far/w/", "--index", "1..2"}), "baking 2 of 4"));
}

TEST_F(Wedging, SlipsAreRefusedBeforeAnythingIsWritten) {
  const std::vector<std::pair<Arguments, std::string>> slips{
      {{"wedge", "s.json", "-o", "w"}, "nothing to vary"},
      {{"wedge", "s.json", "--seeds", "1"}, "name a folder"},
      {{"wedge", "w"}, "no scene or wedge at w"},
      {{"wedge", "."}, "holds no wedge.json"},
      {line({"--vary", "gravity"}), "PATH=VALUES"},
      {line({"--vary", "bodies.bal.mass=1"}), "did you mean \"ball\""},
      {line({"--vary", "time.fps=24,-1"}), "--vary time.fps=-1"},
      {line({"--set", "seed=3"}), "seed is given twice"},
      {line({"--vary", "time.fps=1..5000"}), "more than 10000"},
      {line({"--vary", "bodies[0].name=\xff"}), "not UTF-8"},
      {line({"--format", "usdx"}), "usda"},
      {line({"--geometry", "x"}), "--geometry x"},
      {line({"--index", "4"}), "from 0 to 3"},
      {line({"--index", "0", "--slurm"}), "excludes"},
      {line({}, "s.json"), "cannot make the folder"}};
  for (const auto& [words, part] : slips) EXPECT_TRUE(says(run(words, 2), part));
  EXPECT_THAT(folder.names(), ElementsAre("s.json"));
}

TEST_F(Wedging, OtherFilesAreNotReplaced) {
  folder.write("wedge.csv", "mine");
  EXPECT_TRUE(says(run(line({}, "."), 2), "would be replaced"));
  folder.write("wedge.json", folder.read("s.json"));
  EXPECT_TRUE(says(run(line({}, "."), 2), "not the manifest"));
  folder.write("wedge.json", R"({"kiln_wedge": 2})");
  EXPECT_TRUE(says(run({"wedge", "."}, 2), "use a newer kiln"));
  run(line({"--plan"}));
  EXPECT_TRUE(says(run({"wedge", "w", "--seeds", "3"}, 2), "give the scene"));
}

TEST_F(Wedging, AListThatChangesNothingGetsAWarning) {
  const std::string log = run(line({"--plan", "--vary", "materials.unused.friction=0.1,0.2"}));
  EXPECT_TRUE(says(log, "varying materials.unused.friction changes nothing"));
  EXPECT_EQ(log.find("warning"), log.rfind("warning"));
}

TEST_F(Wedging, TextStaysText) {
  const std::string to = "-w '\"$(>ran)`>ran` %j\r\n#SBATCH x", name = "=1+</script>\"$(>ran)\" %a\n'b";
  install_sbatch(R"(SLURM_ARRAY_TASK_ID=0 /bin/bash "${@: -1}" && echo '17;cluster')");
  EXPECT_EQ(kiln({"wedge", "s.json", "--output=" + to, "--vary", "bodies[0].name=" + name, "--slurm"}).out, "17\n");
  EXPECT_FALSE(has("ran"));
  EXPECT_EQ(read_manifest(folder / to).axes[0].values[0], name);
  EXPECT_TRUE(says(folder.read(to + "/wedge.csv"), ",\"'=1+</script>\"\"$(>ran)\"\" %a\n'b\",done,"));
  EXPECT_FALSE(says(folder.read(to + "/wedge.html"), "1+</script>"));
  EXPECT_FALSE(says(folder.read(to + "/wedge.sbatch"), "\n#SBATCH x"));
}

TEST_F(Wedging, SlurmGetsOnlyWhatIsMissing) {
  run(line({"--index", "1"}));
  EXPECT_TRUE(says(run({"wedge", "w", "--slurm"}, 2), "cannot run sbatch"));
  install_sbatch("exit 1");
  EXPECT_TRUE(says(run({"wedge", "w", "--slurm"}, 3), "sbatch refused"));
  install_sbatch("printf '<%s>' \"$@\" > arguments; echo 5");
  run({"wedge", "w", "--slurm", "--sbatch=--comment=a b", "--sbatch", "--time=3", "-j", "2", "--threads", "3"});
  EXPECT_TRUE(says(folder.read("arguments"), "<--comment=a b><--time=3>"));
  EXPECT_TRUE(says(folder.read("w/wedge.sbatch"), "--array=0,2-3%2\n#SBATCH --cpus-per-task=3\n"));
}

TEST_F(Wedging, ALargeWedgeFitsInAJobArray) {
  install_sbatch(R"(SLURM_ARRAY_TASK_ID=1 /bin/bash "${@: -1}" && echo 5)");
  run({"wedge", "s.json", "-o", "w", "--seeds", "0..1001", "--slurm"});
  EXPECT_TRUE(says(folder.read("w/wedge.sbatch"), "--array=0-999\n"));
  EXPECT_TRUE(has("w/seed_1/bake.kiln") && has("w/seed_1001/bake.kiln") && !has("w/seed_2"));
}

TEST_F(Wedging, AFullPageLeavesBakesOut) {
  run(line());
  AtomicFile page(folder / "small.html");
  const std::vector<VariationResult> results(4, {VariationStatus::kDone});
  const std::size_t room = folder.read("w/mass_1_seed_1/bake.html").size() + 1000;
  EXPECT_EQ(write_wedge_page(page, read_manifest(folder / "w"), results, room), 3);
  page.commit();
  EXPECT_TRUE(says(folder.read("small.html"), "<template id=\"bake-0\">"));
  EXPECT_FALSE(says(folder.read("small.html"), "<template id=\"bake-1\">"));
}

}  // namespace
}  // namespace kiln
