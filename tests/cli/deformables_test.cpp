// The commands, on scenes with deformables.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/cli/program.h"

namespace kiln {
namespace {

using testing::HasSubstr;

class DeformableCommands : public ProgramTest {
 protected:
  // A bob of 2 kg hangs on a cord of 0.1 kg, and a mat lies just over the floor.
  DeformableCommands() {
    folder.write("s.json", R"({"kiln": 1, "time": {"fps": 10}, "solver": {"quality": "draft"},
      "bodies": [{"name": "floor", "type": "static", "shape": {"type": "plane"}},
                 {"name": "bob", "shape": {"type": "sphere", "radius": 0.1}, "mass": 2, "position": [0.1, 0.9, 0]}],
      "deformables": [
        {"name": "cord", "type": "rope", "from": [0, 2, 0], "to": [0.1, 1, 0], "segments": 4, "mass_per_length": 0.1,
         "pins": [{"at": "start"}, {"at": "end", "body": "bob"}]},
        {"name": "mat", "type": "cloth", "size": [1, 1], "resolution": 2, "position": [3, 0.05, 0]}]})");
  }

  nlohmann::json parsed(const std::string& name) const { return nlohmann::json::parse(folder.read(name)); }
};

TEST_F(DeformableCommands, CheckListsEveryObjectAndNamesThoseThatItAdvisesOn) {
  const Arguments more{"check",
                       "s.json",
                       "--strict",
                       "--set",
                       R"(particles=[{"name": "smoke", "type": "smoke"}])",
                       "--set",
                       R"(liquids=[{"name": "tea", "spacing": 0.1, "fills": [{"min": [5, 0, 0], "max": [6, 2, 1]}]}])"};
  const Outcome good = kiln(more);
  EXPECT_EQ(good.status, 0) << good.out;
  EXPECT_THAT(good.out, HasSubstr("2 bodies (1 dynamic, 1 static) and 4 other objects"));
  EXPECT_THAT(good.out, HasSubstr("5 points (2 pinned), 4 segments"));
  EXPECT_THAT(good.out, testing::ContainsRegex("\"tea\" +liquid +1 x 2 x 1"));

  const Outcome sunk = kiln({"check", "s.json", "--json", "--strict", "--set", "deformables.mat.position[1]=-1"});
  EXPECT_EQ(sunk.status, 1);
  const auto result = nlohmann::json::parse(sunk.out);
  EXPECT_NEAR(result["objects"][1]["mass"].get<double>(), 0.15, 1e-12);
  EXPECT_EQ(result["advice"][0]["object"], "mat");
  EXPECT_EQ(result["advice"][0]["other"], "floor");
}

TEST_F(DeformableCommands, ASettledStateHoldsInABakeAndIsKeptByAnotherSettle) {
  const Outcome settled = kiln({"settle", "s.json", "-o", "a.json", "-o", "a.glb", "--report", "r.json"});
  ASSERT_EQ(settled.status, 0) << settled.err;
  EXPECT_LT(parsed("r.json")["settle"]["drift"]["object_distance"], 1e-3);
  EXPECT_THAT(parsed("r.json")["warnings"], testing::IsEmpty());
  EXPECT_THAT(folder.read("a.glb"), HasSubstr("\"mat\""));
  const auto state = parsed("a.json");
  EXPECT_NEAR(state["bodies"][0]["position"][0].get<double>(), 0, 2e-3);
  EXPECT_LT(state["deformables"][1]["points"][1], 0.005);

  ASSERT_EQ(kiln({"bake", "s.json", "--state", "a.json", "--duration", "0.3", "-o", "f.json", "--set",
                  R"(outcomes=[{"type": "asleep"}])"})
                .status,
            0);
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(parsed("f.json")["frames"][3]["deformables"][i]["points"], state["deformables"][i]["points"]);

  ASSERT_EQ(kiln({"settle", "s.json", "--state", "a.json", "-o", "b.json"}).status, 0);
  EXPECT_EQ(folder.read("b.json"), folder.read("a.json"));

  const std::string moved = "deformables.mat.position[0]=4";
  const Outcome stale = kiln({"bake", "s.json", "--state", "a.json", "-o", "f.json", "--set", moved});
  EXPECT_EQ(stale.status, 2);
  EXPECT_THAT(stale.err, HasSubstr("settle this scene again"));
  ASSERT_EQ(kiln({"settle", "s.json", "--state", "a.json", "-o", "c.json", "--set", moved}).status, 0);
  EXPECT_EQ(parsed("c.json")["deformables"][0], state["deformables"][0]);
  EXPECT_NEAR(parsed("c.json")["deformables"][1]["points"][0].get<double>(), 3.5, 0.01);
}

TEST_F(DeformableCommands, SettleNamesOneThatStillMoves) {
  const Outcome run = kiln({"settle", "s.json", "-o", "a.json", "--duration", "0.5", "--report", "r.json", "--set",
                            "deformables.mat.position[1]=50"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("\"mat\""));
  EXPECT_THAT(run.err, HasSubstr("give its material a linear_damping"));
  const auto fastest = parsed("r.json")["settle"]["restless"][0];
  EXPECT_EQ(fastest["object"], "mat");
  EXPECT_NEAR(fastest["speed"].get<double>(), 9.81 * 0.5, 0.1);
  EXPECT_FALSE(folder.names().contains("a.json"));
}

TEST_F(DeformableCommands, TheReportHasTheLoadOnPinsAndTheTears) {
  const Outcome run =
      kiln({"bake", "s.json", "--duration", "1", "--report", "r.json", "--set",
            R"(deformables.cord.pins=[{"at": "start"}])", "--set", "deformables.cord.to=[0, 1.5, 0]", "--set",
            "deformables.mat.tear_strain=0.1", "--set", R"(deformables.mat.pins=[{"at": "left"},
                              {"at": "right", "keys": [{"time": 0}, {"time": 1, "position": [3.4, 0.05, 0]}]}])"});
  ASSERT_EQ(run.status, 0) << run.err;
  const auto items = parsed("r.json")["deformables"];
  EXPECT_NEAR(items[0]["pin_force"]["last"][1].get<double>(), -0.05 * 9.81, 0.005);
  EXPECT_EQ(items[1]["tears"]["first_frame"], 4);  // the first after 0.25 s
  EXPECT_THAT(run.err, HasSubstr("torn from frame 4"));
}

TEST_F(DeformableCommands, ThePreviewKnowsWhenAClothIsLost) {
  // It has fallen 1 m after 0.45 s.
  folder.write(
      "fall.json",
      R"({"kiln": 1, "time": {"fps": 10, "duration": 1}, "kill_bounds": {"min": [-9, -1, -9], "max": [9, 9, 9]},
      "deformables": [{"type": "cloth", "size": [1, 1], "resolution": 1, "mass_per_area": 100}]})");
  ASSERT_EQ(kiln({"bake", "fall.json", "-o", "a.html"}).status, 0);
  EXPECT_NE(folder.read("a.html").find(R"("lost_at": 5,)"), std::string::npos);
}

TEST_F(DeformableCommands, TheReportSeesEnergyThatNoBodyGains) {
  folder.write("lift.json", R"({"kiln": 1, "time": {"fps": 10, "duration": 0.5}, "deformables": [
      {"type": "cloth", "size": [1, 1], "resolution": 1, "mass_per_area": 1, "velocity": [0, 1, 0],
       "pins": [{"at": "all", "keys": [{"time": 0}, {"time": 1, "position": [0, 1, 0]}]}]}]})");
  EXPECT_THAT(kiln({"bake", "lift.json", "-v", "--report", "r.json"}).err, HasSubstr("largest rise 0.981 J (frame "));
  const auto rise = parsed("r.json")["energy"]["largest_rise"];
  EXPECT_TRUE(rise["frame"].is_number() && rise["body"].is_null());
}

TEST_F(DeformableCommands, AResumedBakeIsTheSameAndDiffNamesWhatIsNot) {
  ASSERT_EQ(kiln({"bake", "s.json", "--duration", "0.4", "-o", "a.kiln", "-o", "a.pc2"}).status, 0);
  for (const char* seconds : {"0.2", "0.4"}) {
    const Outcome run =
        kiln({"bake", "s.json", "--duration", seconds, "-o", "b.kiln", "-o", "b.pc2", "--checkpoint", "c", "--resume"});
    ASSERT_EQ(run.status, 0) << run.err;
  }
  EXPECT_EQ(kiln({"diff", "a.kiln", "b.kiln"}).status, 0);
  EXPECT_TRUE(folder.read("a.pc2") == folder.read("b.pc2"));

  ASSERT_EQ(kiln({"bake", "s.json", "--duration", "0.4", "-o", "c.kiln", "--set", "deformables.mat.position[0]=3.001"})
                .status,
            0);
  const Outcome diff = kiln({"diff", "a.kiln", "c.kiln"});
  EXPECT_EQ(diff.status, 1);
  EXPECT_THAT(diff.out, HasSubstr(R"(frame 1, deformable "mat": point 0: position by 0.001 m)"));
  EXPECT_THAT(diff.out, HasSubstr("the inputs changed"));
  EXPECT_EQ(kiln({"diff", "a.kiln", "c.kiln", "--tolerance", "0.002"}).status, 0);
}

}  // namespace
}  // namespace kiln
