#include <csignal>
#include <thread>

#include "io/json/json_document.h"
#include "tests/cli/program.h"
#include "tests/support/input_errors.h"

namespace kiln {
namespace {

class Commands : public ProgramTest {
 protected:
  Commands() {
    folder.write("drop.json", R"({"kiln": 1, "time": {"start_frame": 1001}, "bodies": [
        {"name": "ground", "type": "static", "shape": {"type": "plane"}},
        {"name": "crate", "shape": {"type": "box", "size": [1, 1, 1]}, "position": [0, 1.5, 0]}]})");
  }

  // An earlier output must survive the run, and nothing may be left beside it.
  Outcome expect_nothing_lost(const Arguments& arguments, const std::string& output, int status) {
    folder.write(output, "earlier");
    const std::set<std::string> before = folder.names();
    Outcome outcome = kiln(arguments);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    EXPECT_EQ(folder.read(output), "earlier");
    EXPECT_EQ(folder.names(), before);
    return outcome;
  }
};

TEST_F(Commands, BakeWritesARowForEachMovingBodyInEachFrame) {
  const Outcome outcome = kiln({"bake", "drop.json", "-o", "a.csv", "--duration", "0.4", "--fps", "10"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(says(outcome.err, "baked 5 frames"));
  EXPECT_TRUE(folder.read("a.csv").starts_with("frame,time,body,px,py,pz,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz,asleep\n"));
  const std::vector<CsvRow> rows = csv("a.csv");
  ASSERT_EQ(rows.size(), 6);
  EXPECT_EQ(rows[5][kFrame] + " " + rows[5][kTime] + " " + rows[5][kBody], "1005 0.4 crate");
  EXPECT_NEAR(std::stod(rows[5][kPy]), 1.5 - 9.81 * 0.4 * 0.4 / 2, 1e-9);
}

TEST_F(Commands, AVanishedBodyHasNoRows) {
  ASSERT_EQ(kiln({"bake", "--set", "bodies.crate.vanish_time=0.1", "drop.json", "-o", "a.csv"}).status, 0);
  EXPECT_EQ(csv("a.csv").back()[kTime], "0.08");
}

TEST_F(Commands, JointLoadsAndBreaksPassThroughACache) {
  folder.write("signs.json", R"({"kiln": 1, "units": "cm", "time": {"duration": 0.2}, "bodies": [
      {"name": "held", "shape": {"type": "sphere", "radius": 5}, "mass": 10, "position": [200, 0, 0]},
      {"name": "lost", "shape": {"type": "sphere", "radius": 5}, "mass": 10}],
      "joints": [{"type": "fixed", "a": "held", "anchor": [0, 0, 0]},
                 {"type": "fixed", "name": "bolt", "a": "lost", "break_force": 90}]})");
  ASSERT_EQ(kiln({"bake", "signs.json", "-o", "a.kiln", "--joint-loads", "a.json"}).status, 0);
  ASSERT_EQ(kiln({"export", "a.kiln", "--joint-loads", "b.json"}).status, 0);
  EXPECT_EQ(folder.read("a.json"), folder.read("b.json"));
  EXPECT_EQ(JsonDocument(folder.read("a.json"), "a.json").root().at("loads").size(), 12);
  EXPECT_TRUE(says(kiln({"info", "a.kiln"}).out, "2, 1 broken"));

  ASSERT_EQ(kiln({"export", "a.kiln", "--joint-loads", "loads.csv", "--events", "events.csv"}).status, 0);
  const CsvRow held = csv("loads.csv").at(11), event = csv("events.csv").at(1);
  EXPECT_NEAR(std::stod(held[6]), 98.1, 1e-3);
  EXPECT_NEAR(std::stod(held[10]), 196.2, 1e-3);
  EXPECT_TRUE(folder.read("loads.csv").ends_with(",bolt,lost,,0,0,0,0,0,0,1\n"));
  EXPECT_EQ(event[2] + " " + event[3] + " " + event.back(), "break lost bolt");
}

TEST_F(Commands, ExportWritesTheBytesThatBakeDoes) {
  const Outcome baked = kiln({"bake", "drop.json", "-o", "a.kiln", "-o", "a.CSV", "--events", "a.json", "--quiet"});
  ASSERT_EQ(baked.status, 0);
  EXPECT_EQ(baked.err, "");
  ASSERT_EQ(kiln({"export", "a.kiln", "-o", "b.csv", "-o", "b.kiln", "--events", "b.json"}).status, 0);
  EXPECT_TRUE(folder.read("a.CSV") == folder.read("b.csv"));
  EXPECT_TRUE(folder.read("a.kiln") == folder.read("b.kiln"));
  EXPECT_EQ(folder.read("a.json"), folder.read("b.json"));
  EXPECT_TRUE(says(kiln({"info", "a.kiln"}).out, "126 (1001 to 1126)"));
}

TEST_F(Commands, EventsGiveTheLandingAndTheSleep) {
  ASSERT_EQ(kiln({"bake", "drop.json", "-o", "a.kiln", "--events", "a.csv"}).status, 0);
  const std::vector<CsvRow> rows = csv("a.csv");
  ASSERT_GE(rows.size(), 3);
  const double landing = std::sqrt(2 / 9.81);
  EXPECT_EQ(rows[1][2] + " " + rows[1][3] + " " + rows[1][4], "impact crate ground");
  EXPECT_NEAR(std::stod(rows[1][kTime]), landing, 1e-3);
  EXPECT_NEAR(std::stod(rows[1][kFrame]), 1001 + 25 * landing, 0.025);
  EXPECT_EQ(rows.back()[2], "sleep");
  EXPECT_EQ(rows.back().size(), rows.front().size());

  ASSERT_EQ(kiln({"export", "a.kiln", "--events", "a.json"}).status, 0);
  const JsonDocument events(folder / "a.json");
  EXPECT_NEAR(events.root().at("events").item(0).at("speed").number(), 9.81 * landing, 0.02);
}

TEST_F(Commands, TheReportSaysHowTheBakeWent) {
  ASSERT_EQ(kiln({"bake", "drop.json", "--report", "r.json", "--substeps", "10", "--integrator", "midpoint"}).status,
            0);
  const JsonDocument document(folder / "r.json");
  const JsonValue report = document.root();
  EXPECT_EQ(report.at("kiln_report").number(), 1);
  EXPECT_EQ(report.at("frames").number(), 126);
  EXPECT_EQ(report.at("solver").at("step_rate").number(), 250);
  EXPECT_EQ(report.at("solver").at("integrator").text(), "midpoint");
  EXPECT_NEAR(report.at("energy").at("first").number(), 1000 * 9.81 * 1.5, 1e-6);
  EXPECT_LT(report.at("overlap").at("deepest").at("value").number(), 4e-4);
}

TEST_F(Commands, ASettledStateLoadsAsleep) {
  const Outcome settled = kiln({"settle", "drop.json", "-o", "s.json", "--report", "r.json"});
  ASSERT_EQ(settled.status, 0) << settled.err;
  EXPECT_TRUE(says(settled.err, "largest drift"));
  EXPECT_LT(JsonDocument(folder / "r.json").root().at("settle").at("drift").at("distance").number(), 1e-5);
  EXPECT_TRUE(says(kiln({"info", "s.json"}).out, "a stored state"));

  ASSERT_EQ(kiln({"bake", "drop.json", "--state", "s.json", "-o", "a.csv"}).status, 0);
  const std::vector<CsvRow> rows = csv("a.csv");
  EXPECT_EQ(rows[1][kAsleep], "1");
  EXPECT_NEAR(std::stod(rows[1][kPy]), 0.5, 1e-5);
  EXPECT_EQ(rows[1][kPy], rows.back()[kPy]);
}

TEST_F(Commands, SettleWarnsOnlyOfAStateThatMovesWhenItIsWoken) {
  Arguments arguments{"settle", "drop.json", "-o", "state.json"};
  EXPECT_FALSE(says(kiln(arguments).err, "warning"));
  arguments.insert(arguments.end(), {"--set", "bodies.crate.asleep=true", "--set", "bodies.crate.wake_time=2"});
  const Outcome outcome = kiln(arguments);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(says(outcome.err, R"("crate" moves 1 m when the state is woken; it was left where it waits)"));
}

TEST_F(Commands, ASceneThatDoesNotSettleExits1AndNamesTheBodies) {
  const Outcome outcome =
      expect_nothing_lost({"settle", "drop.json", "-o", "s.json", "--duration", "0.2", "-q"}, "s.json", 1);
  EXPECT_TRUE(says(outcome.err, "\"crate\""));
}

TEST_F(Commands, BadUsageAndBadInputExit2) {
  folder.write("cut.kiln", "\x89KILN\r\n\x1a\x01");
  const std::pair<Arguments, std::string> cases[] = {
      {{}, "give a command"},
      {{"bak"}, "did you mean bake?"},
      {{"bake", "drop.json"}, "nothing to write"},
      {{"bake", "none.json", "-o", "a.csv"}, "cannot read none.json"},
      {{"bake", "drop.json", "-o", "a.csv", "--treads", "2"}, "did you mean --threads?"},
      {{"bake", "drop.json", "-o", "a.csv", "--fps", "0"}, "--fps 0: "},
      {{"bake", "drop.json", "-o", "a.csv", "--substeps", "2", "--step-rate", "60"}, "not both"},
      {{"bake", "drop.json", "-o", "a.csv", "--set", "gravity"}, "PATH=VALUE"},
      {{"bake", "drop.json", "-o", "a.csv", "--state", "drop.json"}, "not a stored state"},
      {{"bake", "drop.json", "-o", "a.csv", "-o", "a.fbx"}, "cannot tell the format"},
      {{"bake", "drop.json", "-o", "a.csv", "-o", "no/b.csv"}, "does not exist"},
      {{"settle", "drop.json", "-o", "drop.json"}, "it is an input"},
      {{"export", "cut.kiln", "-o", "a.csv"}, "cut.kiln: "},
      {{"export", "drop.json", "-o", "a.csv"}, "not a kiln cache"},
  };
  for (const auto& [arguments, message] : cases)
    EXPECT_TRUE(says(expect_nothing_lost(arguments, "a.csv", 2).err, message));
}

TEST_F(Commands, ANumberThatStopsBeingFiniteExits3WithBodyAndFrame) {
  folder.write("wild.json", R"({"kiln": 1, "solver": {"integrator": "euler"},
      "bodies": [{"name": "bob", "shape": {"type": "sphere", "radius": 0.1}, "mass": 1}],
      "springs": [{"a": "bob", "anchor_b": [0, 2, 0], "rest_length": 1, "stiffness": 1e12}]})");
  const Outcome outcome = expect_nothing_lost({"bake", "wild.json", "-o", "a.csv", "-o", "a.kiln", "-q"}, "a.csv", 3);
  EXPECT_TRUE(says(outcome.err, "bob"));
  EXPECT_TRUE(says(outcome.err, "frame"));
}

TEST_F(Commands, IfOneOutputDoesNotFitNoneIsReplaced) {
  largest_file = 4000;
  const Outcome outcome = expect_nothing_lost({"bake", "drop.json", "--report", "r.json", "-o", "a.csv"}, "r.json", 3);
  EXPECT_TRUE(says(outcome.err, "cannot write a.csv"));
}

TEST_F(Commands, AnInterruptedBakeWithoutCheckpointsLeavesNothingBehind) {
  folder.write("a.kiln", "earlier");
  const std::set<std::string> before = folder.names();
  for (const int signal : {SIGINT, SIGTERM}) {
    const pid_t process = start(
        {"bake", "drop.json", "-o", "a.kiln", "--duration", "1e5", "--set", "sleep.enabled=false", "--no-checkpoint"});
    for (int wait = 0; wait < 10'000 && folder.names() == before; ++wait) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    kill(process, signal);
    EXPECT_EQ(wait_for(process).status, 128 + signal);
    EXPECT_EQ(folder.names(), before);
    EXPECT_EQ(folder.read("a.kiln"), "earlier");
  }
}

TEST_F(Commands, VersionAndHelpGoToStandardOutput) {
  EXPECT_EQ(kiln({"--version"}).out, "kiln " KILN_VERSION "\n");
  const Outcome help = kiln({"bake", "--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_TRUE(says(help.out, "--step-rate"));
}

TEST_F(Commands, TheExampleStateStaysAtRestWhenItIsWoken) {
  const std::string scenes = KILN_SOURCE_DIR "/scenes/";
  const Outcome outcome = kiln({"bake", scenes + "stack.json", "--state", scenes + "stack.state.json", "--set",
                                "sleep.enabled=false", "--fps", "1", "--duration", "1", "-o", "a.csv"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::vector<CsvRow> rows = csv("a.csv");
  const std::size_t bodies = rows.size() / 2;
  ASSERT_EQ(bodies, 10);
  for (std::size_t i = 1; i <= bodies; ++i)
    EXPECT_NEAR(std::stod(rows[i][kPy]), std::stod(rows[i + bodies][kPy]), 1e-4);
}

TEST_F(Commands, EveryExampleSceneStartsWithoutAWarning) {
  int scenes = 0;
  for (const auto& entry : std::filesystem::directory_iterator(KILN_SOURCE_DIR "/scenes")) {
    if (entry.path().extension() != ".json" || entry.path().stem().extension() == ".state") continue;
    const Outcome outcome = kiln({"bake", entry.path(), "-o", "a.kiln", "--duration", "0.04"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_FALSE(says(outcome.err, "warning:")) << outcome.err;
    ++scenes;
  }
  EXPECT_GT(scenes, 0);
}

}  // namespace
}  // namespace kiln
