#include <gmock/gmock.h>

#include "tests/cli/program.h"

namespace kiln {
namespace {

using Probe = ProgramTest;

TEST_F(Probe, GivesPascalsAndKilogramsForACubicMetreInAnyUnit) {
  folder.write("tank.json", R"({"kiln": 1, "units": "cm", "time": {"fps": 0.5, "duration": 2}, "bodies": [
      {"type": "static", "shape": {"type": "plane"}},
      {"type": "static", "shape": {"type": "plane", "normal": [1, 0, 0]}, "position": [-6, 0, 0]},
      {"type": "static", "shape": {"type": "plane", "normal": [-1, 0, 0]}, "position": [6, 0, 0]},
      {"type": "static", "shape": {"type": "plane", "normal": [0, 0, 1]}, "position": [0, 0, -6]},
      {"type": "static", "shape": {"type": "plane", "normal": [0, 0, -1]}, "position": [0, 0, 6]}],
      "liquids": [{"name": "oil", "spacing": 2, "density": 900, "fills": [{"min": [-6, 0, -6], "max": [6, 30, 6]}]}]})");
  const Outcome run = kiln({"probe", "tank.json", "--at", "-1,10,0", "--at", "0,1e300,0", "--quality", "draft"});
  ASSERT_EQ(run.status, 0) << run.err;
  folder.write("out.csv", run.out);
  const std::vector<CsvRow> rows = csv("out.csv");
  ASSERT_EQ(rows.size(), 5U);
  EXPECT_EQ(rows[0], (CsvRow{"frame", "time", "x", "y", "z", "fill", "density", "pressure", "vx", "vy", "vz"}));
  EXPECT_EQ(CsvRow(rows[3].begin(), rows[3].begin() + 5), (CsvRow{"2", "2", "-1", "10", "0"}));
  EXPECT_NEAR(std::stod(rows[3][6]), 900, 1);
  EXPECT_NEAR(std::stod(rows[3][7]) / (900 * 9.81 * 0.2), 1, 0.05);
  EXPECT_EQ(rows[4][5], "0");
}

TEST_F(Probe, RefusesABadPointAndASceneWithNoLiquid) {
  const std::string scene = KILN_SOURCE_DIR "/scenes/stack.json";
  for (const std::string point : {"1,2", "1,2,3,4", "1,,3", "1,2,nan", "1;2;3"}) {
    const Outcome run = kiln({"probe", scene, "--at", point});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, testing::HasSubstr("--at " + point + ": expected X,Y,Z"));
  }
  const Outcome dry = kiln({"probe", scene, "--at", "0,0,0"});
  EXPECT_EQ(dry.status, 2);
  EXPECT_THAT(dry.err, testing::HasSubstr("stack.json: there is nothing to probe"));
}

}  // namespace
}  // namespace kiln
