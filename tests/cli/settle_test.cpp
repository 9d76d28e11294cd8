#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <sstream>

#include "io/json/json_document.h"
#include "io/platform/input_file.h"
#include "tests/cli/program.h"
#include "tests/support/input_errors.h"

namespace kiln {
namespace {

// A stack of two on a table, and a cube on the floor well away from it.
constexpr std::string_view kRoom = R"(
  {"name": "table", "type": "static", "shape": {"type": "box", "size": [1, 0.1, 1]}, "position": [0, 0.75, 0]},
  {"name": "lower", "shape": "cube", "position": [0, 0.92, 0]},
  {"name": "upper", "shape": "cube", "position": [0.02, 1.15, 0]},
  {"name": "apart", "shape": "cube", "position": [3, 0.2, 0], "rotation": {"euler_xyz": [5, 20, 0]}})";

class Dressing : public ProgramTest {
 protected:
  void write_scene(std::string_view bodies) {
    folder.write("level.json", R"({"kiln": 1, "solver": {"quality": "draft"},
      "kill_bounds": {"min": [-99, -2, -99], "max": [99, 99, 99]},
      "shapes": {"cube": {"type": "box", "size": [0.2, 0.2, 0.2]}},
      "bodies": [{"name": "floor", "type": "static", "shape": {"type": "box", "size": [12, 1, 12]},
                  "position": [0, -0.5, 0]}, )" +
                                   std::string(bodies) + "]}");
  }

  Outcome settle(const Arguments& more = {}, int status = 0) {
    Arguments arguments{"settle", "level.json", "-o", "s.json", "--report", "r.json", "--threads", "1"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    const Outcome outcome = kiln(arguments);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return outcome;
  }

  // Returns the first name in each line that is new.
  std::set<std::string> settle_again(Arguments more = {}) {
    const std::string before = text("s.json");
    more.insert(more.end(), {"--state", "s.json"});
    settle(more);
    std::set<std::string> names;
    std::istringstream lines(text("s.json"));
    for (std::string line; std::getline(lines, line);) {
      if (line.ends_with(',')) line.pop_back();
      if (before.find(line) != std::string::npos) continue;
      const std::size_t start = line.find(": \"") + 3;
      names.insert(line.substr(start, line.find('"', start) - start));
    }
    return names;
  }

  std::string text(const std::string& name) const { return read_input(folder / name, 1 << 24); }

  std::string line_of(const std::string& body) const {
    const std::string state = text("s.json");
    const std::size_t start = state.find(R"({"name": ")" + body + '"');
    return start == std::string::npos ? "" : state.substr(start, state.find('\n', start) - start);
  }

  double height_of(const std::string& body) const {
    const JsonDocument state(folder / "s.json");
    for (const JsonValue& line : state.root().at("bodies").items()) {
      if (line.at("name").text() == body) return line.at("position").vec3().y;
    }
    return -1;
  }

  Arguments listed_as(std::string_view kind) const {
    const JsonDocument report(folder / "r.json");
    Arguments names;
    for (const JsonValue& item : report.root().at("settle").at(kind).items()) names.push_back(item.at("body").text());
    return names;
  }
};

TEST_F(Dressing, ListsWhatNeedsALookAgainAndAgain) {
  write_scene(R"({"name": "lost", "shape": "cube", "position": [9, 1, 0]},
    {"name": "dropped", "shape": "cube", "position": [2, 1.5, 0]},
    {"name": "buried", "shape": "cube", "position": [-3, 0.1, 0]},
    {"name": "rock", "type": "static", "position": [-3, -0.5, 0], "shape": {"type": "mesh", "as": "concave",
     "vertices": [[-2, 0, -2], [2, 0, -2], [0, 0, 2], [0, 4, 0]], "triangles": [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]]}})");
  const Outcome outcome = settle();
  EXPECT_TRUE(says(outcome.err, R"(1: "buried" in "rock")"));
  EXPECT_TRUE(says(outcome.err, R"(1: "dropped" by 1.4 m)"));
  EXPECT_TRUE(settle_again().empty());
  EXPECT_EQ(listed_as("fell_out"), Arguments{"lost"});
  EXPECT_EQ(listed_as("stuck"), Arguments{"buried"});
  EXPECT_EQ(listed_as("moved_far"), Arguments{"dropped"});
  settle({"--set", "settle.moved_far=2"});
  EXPECT_TRUE(listed_as("moved_far").empty());
}

// It is a little above the middle, where either side would be as near.
TEST_F(Dressing, LiftsOutAPropThatIsHookedThroughABoard) {
  write_scene(
      R"({"name": "board", "type": "static", "shape": {"type": "box", "size": [3, 0.04, 3]}, "position": [0, 1, 0]},
    {"name": "hook", "position": [0, 1.005, 0], "shape": {"type": "compound", "parts": [
      {"shape": {"type": "box", "size": [0.04, 0.2, 0.04]}},
      {"shape": {"type": "box", "size": [0.3, 0.04, 0.3]}, "position": [0, 0.08, 0]},
      {"shape": {"type": "box", "size": [0.3, 0.04, 0.3]}, "position": [0, -0.08, 0]}]}})");
  EXPECT_TRUE(says(settle().err, "nothing needs a look"));
  EXPECT_NEAR(height_of("hook"), 1.12, 1e-3);
}

TEST_F(Dressing, WakesWhatRestedOnAPropThatIsLiftedOut) {
  write_scene(
      R"({"name": "board", "type": "static", "shape": {"type": "box", "size": [3, 0.04, 3]}, "position": [0, 1, 0]},
    {"name": "rider", "shape": {"type": "box", "size": [0.05, 0.05, 0.05]}, "position": [0.4, 0.825, 0]},
    {"name": "hook", "position": [0, 1, 0], "shape": {"type": "compound", "parts": [
      {"shape": {"type": "box", "size": [0.04, 0.4, 0.04]}},
      {"shape": {"type": "box", "size": [1, 0.04, 1]}, "position": [0, 0.04, 0]},
      {"shape": {"type": "box", "size": [1, 0.04, 1]}, "position": [0, -0.22, 0]}]}})");
  settle();
  EXPECT_TRUE(listed_as("stuck").empty());
  EXPECT_LT(JsonDocument(folder / "r.json").root().at("settle").at("drift").at("distance").number(), 1e-4);
}

TEST_F(Dressing, StopsAPropThatSwaysForEver) {
  write_scene(R"({"name": "tumbler", "shape": {"type": "sphere", "radius": 0.1}, "centre_of_mass": [0, -0.05, 0],
    "position": [0, 0.1, 0], "rotation": {"euler_xyz": [0, 0, 3]}})");
  settle({"--duration", "20"});
  EXPECT_TRUE(listed_as("restless").empty());
}

TEST_F(Dressing, WritesAnUnsettledLevelOnlyOnRequest) {
  write_scene(kRoom);
  EXPECT_TRUE(says(settle({"--duration", "0.05", "-o", "a.glb"}, 1).err, "still moving"));
  EXPECT_FALSE(std::filesystem::exists(folder / "a.glb") || std::filesystem::exists(folder / "s.json"));
  settle({"--duration", "0.05", "--write-unsettled"}, 1);
  EXPECT_EQ(listed_as("restless").size(), 3);
  settle_again();
  EXPECT_NEAR(height_of("upper"), 1.1, 1e-3);
}

TEST_F(Dressing, NamesIslandsAfterTheirFirstBody) {
  write_scene(kRoom);
  settle();
  EXPECT_TRUE(says(line_of("upper"), R"("island": "lower")"));
  EXPECT_TRUE(says(line_of("apart"), R"("island": "apart")"));
}

TEST_F(Dressing, ChangesOnlyWhatAMovedTableAffects) {
  write_scene(kRoom);
  settle();
  EXPECT_TRUE(settle_again().empty());
  const std::string upper = line_of("upper");
  settle_again({"--set", "bodies.table.position=[0.1, 0.75, 0]"});
  EXPECT_EQ(line_of("upper"), upper);  // it woke, and was still held
  EXPECT_EQ(settle_again({"--set", "bodies.table.position=[-2, 0.75, 0]"}),
            (std::set<std::string>{"lower", "table", "upper"}));
  EXPECT_NEAR(height_of("lower"), 0.1, 1e-3);
}

TEST_F(Dressing, WakesWhatATableIsMovedInto) {
  write_scene(kRoom);
  settle();
  settle_again({"--set", "bodies.table.position=[3, 0, 0]"});
  EXPECT_NEAR(height_of("apart"), 0.15, 1e-3);
}

TEST_F(Dressing, FollowsPropsThatAreMovedAddedOrRemoved) {
  write_scene(kRoom);
  settle();
  std::string edited(kRoom);
  edited.replace(edited.find(R"("lower", "shape": "cube", "position": [0,)"), 41,
                 R"("added", "shape": "cube", "position": [2,)");
  write_scene(edited);
  EXPECT_FALSE(settle_again().contains("apart"));
  EXPECT_EQ(line_of("lower"), "");
  EXPECT_NEAR(height_of("upper"), 0.9, 1e-3);
  settle_again({"--set", "bodies.apart.position=[2, 0.4, 0]"});
  EXPECT_NEAR(height_of("apart"), 0.3, 1e-3);
}

TEST_F(Dressing, WakesWhatAMergeLeftFloating) {
  write_scene(kRoom);
  const std::string aside = "bodies.lower.position=[0.35, 0.92, 0]";
  settle({"--set", aside});
  const std::string theirs = line_of("lower");
  settle();
  std::string merged = text("s.json");
  folder.write("s.json", merged.replace(merged.find(line_of("lower")), line_of("lower").size(), theirs));
  settle_again({"--set", aside});
  EXPECT_NEAR(height_of("upper"), 0.9, 1e-3);
}

TEST_F(Dressing, DoesNotTrustAStateThatWasWrittenByHand) {
  write_scene(kRoom);
  folder.write("s.json",
               R"({"kiln_state": 1, "bodies": [{"name": "apart", "position": [4, 0.5, 0], "asleep": true}]})");
  settle_again();
  EXPECT_NEAR(height_of("apart"), 0.1, 1e-3);
}

TEST_F(Dressing, HoldsALockedPropUntilItIsUnlocked) {
  write_scene(kRoom);
  settle();
  const double height = height_of("lower");
  const std::string no_table = "bodies.table.position=[-2, 0.75, 0]";
  settle_again({"--set", "settle.locked=low*", "--set", no_table});
  EXPECT_EQ(height_of("lower"), height);
  EXPECT_TRUE(says(line_of("lower"), R"("locked": true)"));
  EXPECT_NEAR(height_of("upper"), 1.1, 1e-3);
  settle_again({"--set", no_table});
  EXPECT_NEAR(height_of("lower"), 0.1, 1e-3);
  EXPECT_TRUE(says(settle({"--set", "settle.locked=table"}, 2).err, "names no dynamic body"));
  EXPECT_TRUE(says(settle({"--set", "settle.locked=lowr"}, 2).err, "lower"));
}

TEST_F(Dressing, LeavesTheRestOffsetAroundEveryProp) {
  write_scene(std::string(kRoom) + R"(, {"name": "spike", "position": [-3, 0.1, 0], "shape": {"type": "hull",
    "points": [[-0.2, 0, -0.1], [0.2, 0, -0.2], [0.1, 0, 0.2], [-0.2, 0, 0.15], [0, 0.3, 0]]}})");
  settle({"--rest-offset", "0.004"});
  EXPECT_NEAR(height_of("lower"), 0.904, 1e-4);
  EXPECT_NEAR(height_of("upper"), 1.112, 1e-4);
  EXPECT_NEAR(height_of("spike"), 0.004, 1e-4);
  EXPECT_TRUE(says(settle({"--rest-offset", "-1"}, 2).err, "--rest-offset -1"));
}

TEST_F(Dressing, TopplesWhatLacksTheStabilityMargin) {
  // The pole tips at 2.9 degrees, and the post at 18.
  write_scene(R"({"name": "pole", "shape": {"type": "box", "size": [0.03, 0.6, 0.03]}, "position": [0, 0.3, 0]},
    {"name": "post", "shape": {"type": "box", "size": [0.2, 0.6, 0.2]}, "position": [2, 0.3, 0]},
    {"name": "ball", "shape": {"type": "sphere", "radius": 0.1}, "position": [-3, 0.1, 3]})");
  settle();
  EXPECT_NEAR(height_of("pole"), 0.3, 1e-4);
  settle({"--stability-margin", "5"});
  EXPECT_NEAR(height_of("pole"), 0.015, 1e-4);
  EXPECT_NEAR(height_of("post"), 0.3, 1e-4);
  EXPECT_EQ(listed_as("unstable"), Arguments{"ball"});
  EXPECT_TRUE(settle_again({"--stability-margin", "5"}).empty());
}

TEST_F(Dressing, LeavesWhatIsUnstableOnItsFirmerSide) {
  // Logs whose sides tip at 6 and at 4 degrees by turns, so that all roll at 10.
  constexpr double kDegree = std::numbers::pi / 180, kRadius = 0.3;
  std::ostringstream points, logs;
  for (int corner = 0; corner < 36; ++corner) {
    const double angle = (10 * corner + (corner % 2 == 0 ? -1 : 1)) * kDegree;
    const double x = kRadius * std::sin(angle), y = kRadius * std::cos(angle);
    points << (corner > 0 ? ", [" : "[") << x << ", " << y << ", -0.2], [" << x << ", " << y << ", 0.2]";
  }
  const Arguments names{"a", "b", "c", "d", "e", "f"};
  for (int i = 0; i < std::ssize(names); ++i) {
    logs << (i > 0 ? ", " : "") << R"({"name": ")" << names[i] << R"(", "position": [0, 0.3, )" << 1.5 * i - 4
         << R"(], "rotation": {"euler_xyz": [0, 0, )" << 3 * i << R"(]}, "shape": {"type": "hull", "points": [)"
         << points.str() << "]}}";
  }
  write_scene(logs.str());
  settle({"--stability-margin", "10"});
  EXPECT_EQ(listed_as("unstable"), names);
  for (const std::string& name : names) EXPECT_NEAR(height_of(name), kRadius * std::cos(6 * kDegree), 2e-4) << name;
}

TEST_F(Dressing, ListsAPropThatOnlyTheGentlerLeansDisturb) {
  // On a slight slope the ball creeps on with each round of leans. The whole margin takes it less than 2.5 m.
  write_scene(R"({"name": "ball", "shape": {"type": "sphere", "radius": 0.1}, "position": [0, 0.1, 0],
     "material": {"rolling_resistance": 0.0005}},
    {"name": "met", "shape": "cube", "mass": 0.002, "position": [3.25, 0.1, 0]},
    {"name": "apart", "shape": "cube", "position": [3, 0.1, 4]})");
  settle({"--stability-margin", "4", "--set", "gravity=[0.03, -9.81, 0]"});
  EXPECT_EQ(listed_as("unstable"), (Arguments{"ball", "met"}));
}

TEST_F(Dressing, WritesTheSettledLevelAsOneFrame) {
  write_scene(kRoom);
  settle({"-o", "a.csv", "-o", "a.glb", "-o", "a.usda"});
  const std::vector<CsvRow> rows = csv("a.csv");
  ASSERT_EQ(rows.size(), 4);
  EXPECT_EQ(std::stod(rows[3][kPy]), height_of("upper"));
  EXPECT_TRUE(text("a.glb").starts_with("glTF"));
  EXPECT_TRUE(says(text("a.usda"), "upper"));
  EXPECT_TRUE(says(settle({"-o", "t.json"}, 2).err, "there is only one"));
}

}  // namespace
}  // namespace kiln
