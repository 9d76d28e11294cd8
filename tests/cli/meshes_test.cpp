#include <map>

#include "io/json/json_document.h"
#include "tests/cli/program.h"
#include "tests/support/input_errors.h"

namespace kiln {
namespace {

const std::string kDuck = "/usr/share/assimp/models/Collada/duck.dae";  // Debian's assimp-testmodels
const std::string kScenes = KILN_SOURCE_DIR "/scenes/";

class Meshes : public ProgramTest {
 protected:
  Meshes() {
    folder.write("duck.json", R"({"kiln": 1, "time": {"duration": 20}, "bodies": [
        {"name": "ground", "type": "static", "shape": {"type": "plane"}},
        {"name": "duck", "position": [0, 0.05, 0], "rotation": {"euler_xyz": [10, 0, 5]},
         "shape": {"type": "mesh", "file": ")" +
                                  kDuck + R"(", "scale": 0.1, "as": "hull"}}]})");
  }

  // Each body's rows.
  std::map<std::string, std::vector<CsvRow>> bake(Arguments arguments) {
    arguments.insert(arguments.begin(), {"bake", "-o", "shot.csv"});
    const Outcome outcome = kiln(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    std::map<std::string, std::vector<CsvRow>> tracks;
    for (const CsvRow& row : csv("shot.csv")) tracks[row[kBody]].push_back(row);
    return tracks;
  }
};

TEST_F(Meshes, TheDuckSettlesAndReloadsAsleep) {
  const Outcome outcome = kiln({"settle", "duck.json", "-o", "state.json", "--report", "report.json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::vector<CsvRow> rows = bake({"duck.json", "--state", "state.json", "--duration", "1"}).at("duck");
  const JsonDocument report(folder / "report.json");
  EXPECT_LT(report.root().at("settle").at("drift").at("distance").number(), 1e-4);
  for (const CsvRow& row : rows) EXPECT_EQ(row[kAsleep] + row[kPy], "1" + rows.front()[kPy]);
}

TEST_F(Meshes, AChainOfRingsHoldsAHundredTimesALinksMass) {
  const auto tracks = bake({kScenes + "chain.json", "--duration", "0.6"});
  // The links have 2 mm of slack each, and one that let go would drop the weight by a metre.
  for (const CsvRow& row : tracks.at("weight")) EXPECT_NEAR(std::stod(row[kPy]), 0.4, 0.025);
}

TEST_F(Meshes, ABulgingBallShovesTheBlocksBesideIt) {
  const auto tracks = bake({kScenes + "bulge.json", "--duration", "1"});
  EXPECT_GT(std::stod(tracks.at("right_04").back()[kPx]), 0.8);
  EXPECT_LT(std::stod(tracks.at("left_04").back()[kPx]), -0.8);
}

TEST_F(Meshes, CheckFailsOnAdviceOnlyWhenStrict) {
  const std::string sunk = "bodies.duck.position=[0,-0.05,0]";
  EXPECT_EQ(kiln({"check", "duck.json", "--strict"}).status, 0);
  EXPECT_EQ(kiln({"check", "duck.json", "--set", sunk}).status, 0);
  const Outcome outcome = kiln({"check", "duck.json", "--set", sunk, "--strict", "--json"});
  EXPECT_EQ(outcome.status, 1);
  const JsonDocument result(outcome.out, "output");
  EXPECT_NEAR(result.root().at("bodies").item(0).at("mass").number(), 1.52064, 1e-5);
  EXPECT_EQ(result.root().at("advice").item(0).at("kind").text(), "overlap");
}

TEST_F(Meshes, InfoDescribesAMesh) {
  const Outcome outcome = kiln({"info", kDuck});
  for (const char* fact : {"4212", "closed", "1.1955", "1.5206", "0.01 m"}) EXPECT_TRUE(says(outcome.out, fact));
}

}  // namespace
}  // namespace kiln
