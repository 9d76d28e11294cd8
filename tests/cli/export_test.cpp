// Shot timing and the formats' options, from the command line.
#include "tests/cli/program.h"
#include "tests/support/input_errors.h"

namespace kiln {
namespace {

class Export : public ProgramTest {
 protected:
  Export() {
    folder.write("shot.json", R"({"kiln": 1, "time": {"start_frame": 1001, "duration": 1.6}, "bodies": [
        {"name": "ground", "type": "static", "shape": {"type": "plane"}},
        {"name": "crate", "shape": {"type": "box", "size": [1, 0.5, 0.7]}, "position": [0, 1.5, 0],
         "angular_velocity": [3, 1, 2]},
        {"name": "fan", "shape": {"type": "sphere", "radius": 0.1}, "position": [5, 30, 0],
         "angular_velocity": [0, 100, 0]}]})");
  }

  Outcome succeed(Arguments arguments, const Arguments& more = {}) {
    arguments.insert(arguments.end(), more.begin(), more.end());
    Outcome outcome = kiln(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome;
  }

  // The crate's pose in one frame of a bake.
  std::vector<double> crate_at(const std::string& frame, const Arguments& options) {
    succeed({"bake", "shot.json", "-o", "a.csv"}, options);
    std::vector<double> pose;
    for (const CsvRow& row : csv("a.csv")) {
      if (row[0] != frame || row[2] != "crate") continue;
      for (int column = 3; column < 10; ++column) pose.push_back(std::stod(row[column]));
    }
    return pose;
  }
};

TEST_F(Export, TimingLeavesTheMotionAlone) {
  const std::vector<double> after_the_landing = crate_at("1026", {});
  const auto expect_same = [&](const std::string& frame, const Arguments& options) {
    const std::vector<double> pose = crate_at(frame, options);
    ASSERT_EQ(pose.size(), 7) << options[0];
    for (int i = 0; i < 7; ++i) EXPECT_NEAR(pose[i], after_the_landing.at(i), 1e-12) << options[0];
  };
  expect_same("20", {"--start-frame", "-5"});
  expect_same("1016", {"--pre-roll", "0.4"});
  expect_same("1026", {"--frames", "1020-1030"});
  expect_same("1051", {"--time-scale", "0.5", "--duration", "3"});
  expect_same("1013.5", {"--samples-per-frame", "2", "--time-scale", "2"});
  expect_same("1025", {"--fps", "24000/1001", "--time-scale", "0.999000999000999"});
}

TEST_F(Export, ARangeOfACacheIsABakeOfThatRange) {
  const Arguments range{"--frames", "1030-1040", "--body", "fan"};
  succeed({"bake", "shot.json", "-o", "whole.kiln"});
  for (const std::string extension : {".csv", ".usda", ".glb", ".json", ".chan", ".html"}) {
    succeed({"bake", "shot.json", "-o", "baked" + extension}, range);
    succeed({"export", "whole.kiln", "-o", "exported" + extension}, range);
    EXPECT_TRUE(folder.read("baked" + extension) == folder.read("exported" + extension)) << extension;
  }
}

TEST_F(Export, AFastTurnIsReportedEverywhere) {
  const std::string warning = "turns 229 degrees";
  EXPECT_TRUE(says(succeed({"bake", "shot.json", "-o", "a.kiln", "-o", "a.html", "--report", "r.json"}).err, warning));
  EXPECT_TRUE(says(folder.read("r.json"), warning));
  EXPECT_TRUE(says(folder.read("a.html"), warning));
  EXPECT_TRUE(says(succeed({"export", "a.kiln", "-o", "b.html"}).err, warning));
  EXPECT_TRUE(folder.read("a.html") == folder.read("b.html"));
  EXPECT_FALSE(says(succeed({"bake", "shot.json", "-o", "a.usda", "--samples-per-frame", "2"}).err, "turns"));
}

TEST_F(Export, BadOptionsAreExplainedAndWriteNothing) {
  const auto expect_refused = [&](const std::string& output, const std::string& option, const std::string& text) {
    const Outcome outcome = kiln({"bake", "shot.json", "-o", output, option});
    EXPECT_EQ(outcome.status, 2) << option;
    EXPECT_TRUE(says(outcome.err, text));
    EXPECT_EQ(folder.names().size(), 1);
  };
  expect_refused("a.usda", "--frames=1-20", "1001 to 1041");
  expect_refused("a.usda", "--time-scale=0", "time_scale");
  expect_refused("a.usda", "--reduce-keys=-1", "a distance of 0 or more");
  expect_refused("a.usda", "--usd-layout=instanser", "did you mean instancer?");
  expect_refused("a.usda", "--usd-layout=overrides", "--usd-prim");
  expect_refused("a.chan", "--rotation-order=zxy", "--body NAME");
  expect_refused("a.chan", "--body=crat", "did you mean \"crate\"?");
}

}  // namespace
}  // namespace kiln
