// kiln's side of its dealings with kiln-usd, for which a shell script stands in. tests/readers has the real one.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/cli/program.h"

namespace kiln {
namespace {

using testing::HasSubstr;
using testing::Not;

class UsdCompanionTest : public ProgramTest {
 protected:
  using Json = nlohmann::json;

  UsdCompanionTest() {
    folder.write("set.usda", "#usda 1.0\n");
    folder.write("ball.json", R"({"kiln": 1, "time": {"duration": 0.1}, "bodies": [
        {"shape": {"type": "sphere", "radius": 1}}]})");
    write_scene("set.usda");
    environment["KILN_USD"] = folder / "companion";
  }

  void write_scene(const std::string& file) {
    const Json scene{{"kiln", 1}, {"time", {{"duration", 0.2}, {"fps", 10}}}, {"bodies", {{{"import", file}}}}};
    folder.write("scene.json", scene.dump());
  }

  void companion_does(const std::string& commands) {
    folder.write("companion", "#!/bin/sh\n" + commands + "\n");
    std::filesystem::permissions(folder / "companion", std::filesystem::perms::owner_all);
  }

  void companion_gives(const Json& stage) {
    const std::vector<std::uint8_t> bytes = Json::to_cbor(stage);
    folder.write("reply", {bytes.begin(), bytes.end()});
    companion_does(R"(printf '%s\n' "$@" > arguments; cat reply)");
  }

  template <class Number>
  static Json packed(const std::vector<Number>& numbers) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(numbers.data());
    return Json::binary({bytes, bytes + numbers.size() * sizeof(Number)});
  }

  // In centimetres with z up: an instance of a tetrahedron, 2 m above the origin.
  static Json stage_with_corners(const std::vector<int>& corners = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3}) {
    Json stage = Json::parse(R"({"metres": 0.01, "up": "Z", "variants": [], "files": [], "notes": {}, "warnings": [],
      "nodes": [{"name": "", "path": "/"},
                {"name": "prop", "path": "/prop", "parent": 0, "kind": "instance", "operations": [{"type": "translate"}]},
                {"name": "geo", "path": "/prop/geo", "parent": 1, "surface": 0}],
      "surfaces": [{"mesh": 0, "material": null, "subsets": [], "colours": null, "opacities": null, "two_sided": false}],
      "meshes": [{"type": "Mesh", "left_handed": false, "holes": null}]})");
    stage["nodes"][1]["operations"][0]["values"] = packed<double>({0, 0, 200});
    stage["meshes"][0].update({{"points", packed<float>({0, 0, 0, 30, 0, 0, 0, 20, 0, 0, 0, 10})},
                               {"face_sizes", packed<int>({3, 3, 3, 3})},
                               {"corners", packed(corners)}});
    return stage;
  }

  void expect_failure(const Arguments& arguments, int status, const std::string& cause) {
    folder.write(arguments.back(), "earlier");
    const std::set<std::string> before = folder.names();
    const Outcome outcome = kiln(arguments);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(folder.read(arguments.back()), "earlier");
    EXPECT_EQ(folder.names(), before);
  }
};

TEST_F(UsdCompanionTest, WithoutItTextIsStillWrittenAndTheRestNamesTheCommand) {
  EXPECT_EQ(kiln({"bake", "ball.json", "-o", "ball.usda"}).status, 0);
  expect_failure({"bake", "scene.json", "-o", "out.csv"}, 2, "run scripts/build-usd");
  expect_failure({"bake", "ball.json", "-o", "out.usdc"}, 2, "run scripts/build-usd");
  expect_failure({"bake", "ball.json", "-o", "out.usd"}, 2, "run scripts/build-usd");
}

TEST_F(UsdCompanionTest, AFailureToReadGivesItsCause) {
  const Arguments bake{"bake", "scene.json", "-o", "out.csv"};
  companion_does(R"(printf 'no \033such\nlayer' >&2; exit 2)");
  expect_failure(bake, 2, "set.usda: no such layer");
  companion_does("exit 4");
  expect_failure(bake, 2, "built for another version of kiln");
  companion_does("kill -KILL $$");
  expect_failure(bake, 3, "crashed: Killed");
  companion_does("echo nonsense");
  expect_failure(bake, 3, "the reply of kiln-usd makes no sense");
}

TEST_F(UsdCompanionTest, AFailureToWriteLeavesEveryOutputAlone) {
  const Arguments bake{"bake", "ball.json", "-o", "new.csv", "-o", "out.usdc"};
  companion_does(R"([ "$2" = check ] || { echo half > "$3"; echo the disk is full >&2; exit 3; })");
  expect_failure(bake, 3, "the disk is full");
  companion_does(R"([ "$2" = check ] || kill -KILL $$)");
  expect_failure(bake, 3, "crashed");
  companion_does(R"([ "$2" = check ] || { cat > /dev/null; rm "$3"; })");
  expect_failure(bake, 3, "its unfinished file was replaced or removed");
}

TEST_F(UsdCompanionTest, AFileNameArrivesAsOneArgument) {
  const std::string name = "a b; $(touch run) 'c'.usdz";
  folder.write(name, "PK");
  write_scene(name);
  companion_gives(stage_with_corners());
  EXPECT_EQ(kiln({"check", "scene.json"}).status, 0);
  EXPECT_THAT(folder.read("arguments"), testing::EndsWith(name + "\nrender\n"));
  EXPECT_FALSE(folder.names().contains("run"));
}

TEST_F(UsdCompanionTest, BadFacesAreRefusedByTheirPrim) {
  folder.write("arguments", "");
  companion_gives(stage_with_corners({0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, -1}));
  expect_failure({"bake", "scene.json", "-o", "out.csv"}, 2, "set.usda, prim /prop/geo: its faceVertexIndices");
  companion_gives(stage_with_corners({0, 2, 1}));
  expect_failure({"bake", "scene.json", "-o", "out.csv"}, 2, "set.usda, prim /prop/geo: its faceVertexCounts");
}

TEST_F(UsdCompanionTest, ACacheRemembersItsPrimsAndNeedsNoCompanion) {
  companion_gives(stage_with_corners());
  const Arguments layout{"--usd-layout", "overrides"};
  ASSERT_EQ(kiln({"bake", "scene.json", "-o", "a.kiln", "-o", "a.csv", "-o", "a.usda", layout[0], layout[1]}).status,
            0);
  EXPECT_EQ(csv("a.csv")[1][kPy], "2");
  companion_does("exit 3");
  ASSERT_EQ(kiln({"export", "a.kiln", "-o", "b.usda", layout[0], layout[1]}).status, 0);
  const std::string layer = folder.read("b.usda");
  EXPECT_EQ(layer, folder.read("a.usda"));
  for (const char* part :
       {"metersPerUnit = 0.01", "upAxis = \"Z\"", "over \"prop\"", "xformOp:orient:kiln.timeSamples"})
    EXPECT_THAT(layer, HasSubstr(part));
  EXPECT_THAT(layer, Not(HasSubstr("geo")));  // it is inside the instance, which moves whole
}

}  // namespace
}  // namespace kiln
