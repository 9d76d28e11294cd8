// What a newcomer is told: the verdict, and the first mistakes.
#include "io/json/json_document.h"
#include "tests/cli/program.h"
#include "tests/support/input_errors.h"

namespace kiln {
namespace {

const std::string kSlab = R"("shape": {"type": "box", "size": [4, 0.2, 4]}, "position": [0, -0.1, 0])";
const std::string kCrate =
    R"({"name": "crate", "shape": {"type": "box", "size": [0.5, 0.5, 0.5]}, "position": [0, 1, 0]})";
const std::string kGround = R"({"name": "ground", "type": "static", "shape": {"type": "plane"}})";

class Newcomer : public ProgramTest {
 protected:
  void write(const std::string& bodies, const std::string& more = {}) const {
    folder.write("s.json", R"({"kiln": 1, "time": {"duration": 1}, )" + more + R"("bodies": [)" + bodies + "]}");
  }

  // The last line of the log, which the report must have too.
  std::string verdict(bool is_trusted, Arguments arguments = {"bake", "s.json"}) {
    arguments.insert(arguments.end(), {"--report", "r.json"});
    log = kiln(arguments).err;
    const JsonDocument report(folder / "r.json");
    const std::string text = report.root().at("verdict").text();
    EXPECT_EQ(report.root().at("trusted").boolean(), is_trusted) << log;
    EXPECT_TRUE(log.ends_with("\n" + text + "\n")) << log;
    return text;
  }

  std::string refusal(const Arguments& arguments = {"check", "s.json"}) {
    const Outcome outcome = kiln(arguments);
    EXPECT_EQ(outcome.status, 2) << outcome.err;
    return outcome.err;
  }

  std::string log;
};

TEST_F(Newcomer, AGoodBakeSaysSoAndKeepsResidualsForVerbose) {
  write(kGround + "," + kCrate);
  EXPECT_TRUE(says(verdict(true), "This bake can be trusted. Nothing overlapped by more than 0."));
  EXPECT_FALSE(says(log, "residual"));
  verdict(true, {"bake", "s.json", "--verbose"});
  EXPECT_TRUE(says(log, "worst residual"));
  EXPECT_TRUE(
      says(verdict(true, {"settle", "s.json", "-o", "a.json", "--duration", "9"}), "This state can be trusted"));
}

TEST_F(Newcomer, TheStarterSceneComesOutClean) {
  ASSERT_EQ(kiln({"init", "s.json"}).status, 0);
  EXPECT_EQ(kiln({"check", "s.json", "--strict"}).status, 0);
  verdict(true, {"bake", "s.json", "-o", "a.html"});
  EXPECT_FALSE(says(log, "warning"));
}

TEST_F(Newcomer, ABadBakeSaysWhereToLookAndWhatToDo) {
  write(kGround + "," + kCrate);
  const std::string sunk = verdict(false, {"bake", "s.json", "--set", "bodies.crate.position=[0,0.1,0]"});
  for (const char* part : {"cannot be trusted", "frame 1", "\"crate\"", "move them apart"})
    EXPECT_TRUE(says(sunk, part));
  EXPECT_TRUE(
      says(verdict(false, {"bake", "s.json", "--set", R"(outcomes=[{"type": "asleep", "by": 0.1}])"}), "outcome"));
  EXPECT_TRUE(says(verdict(false, {"settle", "s.json", "-o", "a.json", "--duration", "0.2"}), "did not come to rest"));
}

TEST_F(Newcomer, AFloorThatWasLeftDynamicIsNamed) {
  for (const char* up : {"", R"("up": "z", "gravity": [0, -9.81, 0], )"}) {
    write(R"({"name": "floor", )" + kSlab + "}," + kCrate, up);
    const Outcome check = kiln({"check", "s.json", "--strict"});
    EXPECT_EQ(check.status, 1);
    for (const std::string& text : {check.out, verdict(false)}) {
      EXPECT_TRUE(says(text, "\"floor\" is dynamic"));
      EXPECT_TRUE(says(text, "\"static\""));
    }
  }
}

TEST_F(Newcomer, WhatIsHeldUpOrMeantToFallIsNoFallingFloor) {
  const std::string slab = R"({"name": "slab", )" + kSlab;
  const std::string leg = R"({"type": "static", "name": "leg", "shape": {"type": "box", "size": [1, 1, 1]},
                              "position": [0, -2, 0]})";
  const std::pair<std::string, std::string> scenes[] = {
      {kCrate, ""},
      {slab + "}," + kCrate + "," + leg, ""},
      {slab + R"(, "velocity": [0, 9, 0]},)" + kCrate, ""},
      {slab + "}," + kCrate, R"("gravity": [0, 0, 0], )"},
      {slab + "}," + kCrate,
       R"("joints": [{"type": "hinge", "a": "slab", "anchor": [0, 0, 0], "axis": [1, 0, 0]}], )"}};
  for (const auto& [bodies, more] : scenes) {
    write(bodies, more);
    const Outcome check = kiln({"check", "s.json", "--strict"});
    EXPECT_EQ(check.status, 0) << check.out << check.err;
  }
}

TEST_F(Newcomer, AMisplacedKeyIsSentToItsPlace) {
  const auto refusal_of_key = [&](const std::string& in_body, const std::string& in_shape = {}) {
    write(R"({"name": "a", )" + in_body + R"("shape": {)" + in_shape + R"("type": "sphere", "radius": 1}})");
    const std::string text = refusal();
    EXPECT_FALSE(says(text, "angular_velocity"));
    return text;
  };
  EXPECT_TRUE(says(refusal_of_key(R"("friction": 1, )"), R"(belongs in "material")"));
  EXPECT_TRUE(says(refusal_of_key(R"("scale": 2, )"), R"(belongs in "shape")"));
  EXPECT_TRUE(says(refusal_of_key("", R"("velocity": [0, 0, 0], )"), "belongs one level up"));
}

TEST_F(Newcomer, AMeshFileGivenAsASceneGetsASceneThatWorks) {
  folder.write("level.obj",
               "o floor\nv -9 0 -9\nv -9 0 9\nv 9 0 0\nf 1 2 3\n"
               "o prop\nv 0 1 0\nv 1 1 0\nv 0 1 1\nv 0 2 0\nf 4 5 6\nf 4 7 5\nf 5 7 6\nf 4 6 7\n");
  const std::string text = refusal({"settle", "level.obj", "-o", "a.json"});
  ASSERT_TRUE(says(text, "level.json"));
  folder.write("level.json", text.substr(text.find('{')));
  verdict(true, {"settle", "level.json", "-o", "a.json"});
  EXPECT_EQ(JsonDocument(folder / "a.json").root().at("bodies").item(0).at("name").text(), "prop");
}

TEST_F(Newcomer, HelpIsACommand) {
  EXPECT_EQ(kiln({"help"}).out, kiln({"--help"}).out);
  EXPECT_EQ(kiln({"help", "golden", "check"}).out, kiln({"golden", "check", "--help"}).out);
  EXPECT_TRUE(says(refusal({"help", "cook"}), "there is no command \"cook\""));
}

TEST_F(Newcomer, AdviceMovesThePropAndNotTheGround) {
  for (const std::string name : {"a", "z"}) {
    write(kGround + R"(, {"name": ")" + name +
          R"(", "shape": {"type": "sphere", "radius": 1}, "position": [0, 0.75, 0]})");
    EXPECT_TRUE(says(kiln({"check", "s.json"}).out, "move \"" + name + "\" by [0, 0.25, 0]\n"));
  }
}

TEST_F(Newcomer, TheSummaryCountsEveryWarning) {
  write(kGround + R"(, {"name": "ball", "shape": {"type": "sphere", "radius": 1}, "position": [0, 0.5, 0],
                        "grid": {"count": [50, 1, 1], "spacing": 3}})");
  EXPECT_TRUE(says(verdict(false), "one of 50 warnings"));
  EXPECT_TRUE(says(log, "47 more of the kind start_overlap"));
}

}  // namespace
}  // namespace kiln
