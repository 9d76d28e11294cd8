// A stored state still serves once its scene has been edited, and names have no bearing on a take.
#include <set>
#include <span>

#include "io/json/json_document.h"
#include "io/platform/input_file.h"
#include "tests/cli/program.h"

namespace kiln {
namespace {

using NameSet = std::set<std::string>;

class EditedScene : public ProgramTest {
 protected:
  // A cube on the ground, well away from the rest, which no edit may disturb.
  void settle_scene(const std::string& bodies, const std::string& more = {}) {
    folder.write("scene.json", R"({"kiln": 1, "time": {"duration": 2}, "materials": {"grip": {"friction": 0.5}},
      "shapes": {"cube": {"type": "box", "size": [0.2, 0.2, 0.2]}}, )" +
                                   more +
                                   R"("bodies": [{"name": "ground", "type": "static", "shape": {"type": "plane"}},
      {"name": "apart", "shape": "cube", "position": [9, 0.1, 0]}, )" +
                                   bodies + "]}");
    run({"settle", "scene.json", "-o", "s.json", "--duration", "20"});
  }

  void run(Arguments arguments, const Arguments& edits = {}) {
    for (const std::string& edit : edits) arguments.insert(arguments.end(), {"--set", edit});
    arguments.insert(arguments.end(), {"--threads", "1"});
    const Outcome outcome = kiln(arguments);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  // The bodies that are ever awake in a bake from the state. The others must keep their very numbers.
  NameSet woken_by(const Arguments& edits) {
    run({"bake", "scene.json", "--state", "s.json", "-o", "a.csv"}, edits);
    NameSet woken;
    const std::vector<CsvRow> rows = csv("a.csv");
    for (const CsvRow& row : rows) {
      if (row[kAsleep] == "0") woken.insert(row[kBody]);
    }
    const std::map<std::string, double> stored = heights_in("s.json");
    for (const CsvRow& row : std::span(rows).subspan(1)) {
      baked_[row[kBody]] = std::stod(row[kPy]);
      EXPECT_TRUE(woken.contains(row[kBody]) || baked_[row[kBody]] == stored.at(row[kBody])) << row[kBody];
    }
    return woken;
  }

  // Both after a bake and after settling again.
  void expect_heights(const Arguments& edits, const std::map<std::string, double>& heights) {
    SCOPED_TRACE(edits[0]);
    EXPECT_FALSE(woken_by(edits).contains("apart"));
    run({"settle", "scene.json", "--state", "s.json", "-o", "again.json", "--duration", "20"}, edits);
    for (const auto& [name, height] : heights) {
      EXPECT_NEAR(baked_.at(name), height, 1e-4) << name;
      EXPECT_NEAR(heights_in("again.json").at(name), height, 1e-4) << name;
    }
  }

  std::map<std::string, double> heights_in(const std::string& file) const {
    const JsonDocument state(folder / file);
    std::map<std::string, double> heights;
    for (const JsonValue& line : state.root().at("bodies").items())
      heights[line.at("name").text()] = line.at("position").vec3().y;
    return heights;
  }

  // Takes out what release 0.1.0 did not store.
  void forget_where_scenery_was() {
    std::string text = read_input(folder / "s.json", 1 << 24);
    for (std::size_t at = text.find("\"scenery\""); (at = text.find("\"position\"", at)) != std::string::npos;)
      text.erase(at, text.find("\"digest\"", at) - at);
    folder.write("s.json", text);
  }

 private:
  std::map<std::string, double> baked_;
};

constexpr const char* kShelf = R"(
  {"name": "shelf", "type": "static", "shape": {"type": "box", "size": [2, 0.04, 0.6]}, "position": [0, 0.78, 0]},
  {"name": "book", "shape": {"type": "box", "size": [0.15, 0.04, 0.22]}, "position": [0, 0.83, 0]},
  {"name": "tin", "shape": {"type": "cylinder", "radius": 0.04, "height": 0.1}, "position": [0, 0.91, 0]})";

TEST_F(EditedScene, WhatLayOnAShelfFollowsItUpAndDown) {
  settle_scene(kShelf);
  for (int round = 0; round < 2; ++round) {
    for (const double y : {0.7, 0.781, 0.83, 0.86, 1.5}) {
      expect_heights({"bodies.shelf.position=[0, " + std::to_string(y) + ", 0]"},
                     {{"book", y + 0.04}, {"tin", y + 0.11}});
    }
    forget_where_scenery_was();
  }
}

TEST_F(EditedScene, ABookStaysOnItsOwnShelfOfABookcase) {
  settle_scene(R"({"name": "book", "shape": "cube", "position": [0, 0.92, 0]},
    {"name": "case", "type": "static", "position": [0, 0.5, 0], "shape": {"type": "compound", "parts": [
      {"shape": {"type": "box", "size": [1, 0.02, 0.4]}},
      {"shape": {"type": "box", "size": [1, 0.02, 0.4]}, "position": [0, 0.3, 0]},
      {"shape": {"type": "box", "size": [1, 0.02, 0.4]}, "position": [0, 0.6, 0]}]}})");
  expect_heights({"bodies.case.position=[0, 0.75, 0]"}, {{"book", 1.16}});
  expect_heights({"bodies.case.position=[0, 0.45, 0]"}, {{"book", 0.86}});
}

TEST_F(EditedScene, AClothRisesWithItsShelf) {
  settle_scene(kShelf, R"("deformables": [{"name": "mat", "type": "cloth", "size": [0.4, 0.4], "resolution": 3,
                                           "position": [0.7, 0.81, 0]}], )");
  run({"settle", "scene.json", "--state", "s.json", "-o", "again.json"}, {"bodies.shelf.position=[0, 1, 0]"});
  const JsonDocument state(folder / "again.json");
  EXPECT_NEAR(state.root().at("deformables").item(0).at("points").item(1).number(), 1.02, 2e-3);
}

TEST_F(EditedScene, BodiesFindTheirSupportAgain) {
  settle_scene(kShelf);
  expect_heights({"bodies.shelf.position=[3, 0.78, 0]"}, {{"book", 0.02}});
  expect_heights({"bodies.shelf.collides_with=[]"}, {{"book", 0.02}});
  expect_heights({"bodies.shelf.shape.size=[2, 0.3, 0.6]"}, {{"book", 0.95}, {"tin", 1.02}});
  expect_heights({"bodies.book.shape.size=[0.15, 0.2, 0.22]"}, {{"book", 0.9}, {"tin", 1.05}});
  expect_heights({"bodies.book.shape.size=[0.15, 0.02, 0.22]"}, {{"book", 0.81}, {"tin", 0.87}});
}

TEST_F(EditedScene, AnEditThatDisturbsNothingWakesNothing) {
  settle_scene(kShelf);
  for (const char* edit : {"solver.quality=draft", "solver.step_rate=200", "bodies.shelf.position=[0.3, 0.78, 0]",
                           "bodies.shelf.vanish_time=9", "bodies.book.material=grip",
                           R"(forces=[{"type": "uniform", "acceleration": [0, 20, 0], "start": 9}])"})
    EXPECT_EQ(woken_by({edit}), NameSet{}) << edit;
}

TEST_F(EditedScene, WhatIsOutOfBalanceWakes) {
  settle_scene(R"({"name": "ramp", "type": "static", "shape": {"type": "box", "size": [2, 0.1, 2]}, "material": "grip",
     "position": [0, 1, 0], "rotation": {"euler_xyz": [0, 0, 15]}},
    {"name": "crate", "shape": "cube", "material": "grip", "position": [0, 1.16, 0], "rotation": {"euler_xyz": [0, 0, 15]}},
    {"name": "lamp", "shape": "cube", "position": [3, 1, 0]}, {"name": "sign", "shape": "cube", "position": [5, 1, 0]})",
               R"("joints": [{"type": "ball", "a": "lamp", "anchor": [3, 2, 0]},
                             {"type": "ball", "a": "sign", "anchor": [5, 2, 0]}], )");
  EXPECT_EQ(woken_by({"materials.grip.friction=0.2"}), NameSet{"crate"});
  EXPECT_EQ(woken_by({"materials.grip.friction=0.8"}), NameSet{});
  EXPECT_EQ(woken_by({"joints[0].anchor=[3.5, 2, 0]"}), NameSet{"lamp"});
  EXPECT_EQ(woken_by({R"(joints=[{"type": "ball", "a": "lamp", "anchor": [3, 2, 0]}])"}), NameSet{"sign"});
  EXPECT_EQ(woken_by({R"(forces=[{"type": "uniform", "acceleration": [0, 20, 0], "bodies": ["crate", "sign"]}])"}),
            (NameSet{"crate", "sign"}));
  EXPECT_EQ(woken_by({"gravity=[1, -9.81, 0]"}), (NameSet{"apart", "crate", "lamp", "sign"}));
}

TEST_F(EditedScene, ARenameChangesNoScatterBondOrPiece) {
  const auto take_with = [&](const std::string& a, const std::string& b, const std::string& c, const std::string& d) {
    const std::string scatter = R"("scatter": {"count": 4, "region": {"min": [-1, 1, -1], "max": [1, 2, 1]}}})";
    folder.write("scene.json", R"({"kiln": 1, "time": {"duration": 0.8}, "solver": {"quality": "draft"},
      "glue": [{"bodies": "*glued*", "strength": 2e4}], "bodies": [
      {"name": "ground", "type": "static", "shape": {"type": "plane"}},
      {"name": ")" + a + R"(", "shape": {"type": "sphere", "radius": 0.15}, )" +
                                   scatter + R"(,
      {"name": ")" + b + R"(", "shape": {"type": "box", "size": [0.2, 0.2, 0.3]}, )" +
                                   scatter + R"(,
      {"name": ")" + c + R"(glued", "shape": {"type": "box", "size": [1, 0.3, 1]}, "position": [0, 0.15, 0],
       "fracture": {"pieces": 3}},
      {"name": ")" + d + R"(glued", "shape": {"type": "box", "size": [2, 0.1, 0.7]}, "position": [0.1, 0.35, 0]}]})");
    run({"bake", "scene.json", "-o", "a.csv"});
    std::multiset<CsvRow> rows;
    for (CsvRow& row : csv("a.csv")) {
      row[kBody].clear();
      rows.insert(row);
    }
    return rows;
  };
  EXPECT_TRUE(take_with("a", "b", "c", "d") == take_with("z", "y", "x", "w"));
}

}  // namespace
}  // namespace kiln
