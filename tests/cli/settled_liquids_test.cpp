// Liquids and sand in a stored state.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/cli/program.h"

namespace kiln {
namespace {

using testing::HasSubstr;

class SettledLiquids : public ProgramTest {
 protected:
  // A column of water falls in a tub, and lifts a raft. A column of sand stands outside.
  SettledLiquids() {
    folder.write("s.json", R"({"kiln": 1, "time": {"fps": 10}, "solver": {"quality": "draft"},
      "bodies": [{"name": "floor", "type": "static", "shape": {"type": "plane"}},
        {"name": "west", "type": "static", "shape": {"type": "plane", "normal": [1, 0, 0]}},
        {"name": "north", "type": "static", "shape": {"type": "plane", "normal": [0, 0, 1]}},
        {"name": "east", "type": "static", "shape": {"type": "box", "size": [0.1, 4, 0.5]}, "position": [0.45, 0, 0.2]},
        {"name": "south", "type": "static", "shape": {"type": "box", "size": [0.5, 4, 0.1]}, "position": [0.2, 0, 0.45]},
        {"name": "raft", "shape": {"type": "box", "size": [0.2, 0.08, 0.2]}, "position": [0.2, 0.35, 0.2], "mass": 1.6}],
      "liquids": [
        {"name": "water", "spacing": 0.04, "fills": [{"min": [0, 0, 0], "max": [0.28, 0.28, 0.4]}]},
        {"name": "sand", "spacing": 0.04, "density": 1600, "friction_angle": 31,
         "fills": [{"min": [2, 0, 2], "max": [2.24, 0.32, 2.24]}]}]})");
  }

  nlohmann::json parsed(const std::string& name) const { return nlohmann::json::parse(folder.read(name)); }
};

TEST_F(SettledLiquids, StartAShotCalmAndStayCalmWhenWoken) {
  const Outcome settled = kiln({"settle", "s.json", "-o", "a.json"});
  ASSERT_EQ(settled.status, 0) << settled.err;
  const auto state = parsed("a.json");
  EXPECT_NEAR(state["bodies"][0]["position"][1].get<double>(), 0.28 * 0.28 / 0.4 + 0.01, 0.01);

  const Arguments bake{"bake", "s.json", "--state", "a.json", "--duration", "1", "-o", "f.json"};
  ASSERT_EQ(kiln(bake).status, 0);
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(parsed("f.json")["frames"][10]["particles"][i]["positions"], state["liquids"][i]["points"]);

  Arguments awake = bake;
  awake.insert(awake.end(), {"--set", "sleep.enabled=false"});
  ASSERT_EQ(kiln(awake).status, 0);
  const auto last = parsed("f.json")["frames"][10];
  for (int i = 0; i < 2; ++i) {
    const auto &before = state["liquids"][i]["points"], &after = last["particles"][i]["positions"];
    for (std::size_t k = 0; k < before.size(); ++k)
      ASSERT_NEAR(after[k].get<double>(), before[k].get<double>(), 0.02) << i;
  }

  ASSERT_EQ(kiln({"settle", "s.json", "--state", "a.json", "-o", "b.json"}).status, 0);
  EXPECT_EQ(folder.read("b.json"), folder.read("a.json"));
}

TEST_F(SettledLiquids, WakeOrAreRefusedWhenTheSceneHasChanged) {
  ASSERT_EQ(kiln({"settle", "s.json", "-o", "a.json"}).status, 0);
  const auto bake_with = [&](const std::string& change) {
    return kiln({"bake", "s.json", "--state", "a.json", "--duration", "0.1", "-o", "f.json", "--set", change});
  };
  const Outcome moved = bake_with("bodies.east.position[0]=0.5");
  EXPECT_EQ(moved.status, 0);
  EXPECT_THAT(moved.err, HasSubstr("\"water\" or something near it has changed"));
  const Outcome refilled = bake_with("liquids.water.fills[0].max[1]=0.2");
  EXPECT_EQ(refilled.status, 2);
  EXPECT_THAT(refilled.err, HasSubstr("the fills or the spacing of \"water\""));

  auto damaged = parsed("a.json");
  damaged["liquids"][0]["points"].erase(0);
  folder.write("a.json", damaged.dump());
  EXPECT_THAT(bake_with("time.fps=10").err, HasSubstr("liquids[0].points: each particle takes 3 numbers"));
}

TEST_F(SettledLiquids, OneThatStillMovesIsNamed) {
  const Outcome outcome = kiln({"settle", "s.json", "-o", "a.json", "--duration", "0.3"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("\"water\""));
}

}  // namespace
}  // namespace kiln
