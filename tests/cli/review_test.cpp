// A change to a scene can be reviewed: in goldens, in states, and by scripts.
#include <sstream>

#include "io/json/json_document.h"
#include "tests/cli/program.h"
#include "tests/support/input_errors.h"

namespace kiln {
namespace {

class Reviewing : public ProgramTest {
 protected:
  Reviewing() {
    std::filesystem::create_directory(folder / "g");
    write_level("[0, -0.02, 0]", "");
  }

  void write_level(const std::string& board_at, const std::string& more) const {
    folder.write("level.json", R"({"kiln": 1, "time": {"duration": 3}, "bodies": [)" + more + R"(
      {"name": "board", "type": "static", "shape": {"type": "box", "size": [9, 0.04, 0.5]}, "position": )" +
                                   board_at + R"(},
      {"name": "tin", "shape": {"type": "box", "size": [0.1, 0.1, 0.1]}, "position": [-4, 0.051, 0],
       "grid": {"count": [40, 1, 1], "spacing": 0.2}}]})");
  }

  std::string run(const Arguments& arguments, int status = 0) {
    const Outcome outcome = kiln(arguments);
    EXPECT_EQ(outcome.status, status) << outcome.out << outcome.err;
    return outcome.out + outcome.err;
  }

  std::vector<std::string> new_lines(const std::string& before, const std::string& after) const {
    std::vector<std::string> lines;
    const std::string old = folder.read(before);
    std::istringstream text(folder.read(after));
    for (std::string line; std::getline(text, line);) {
      if (old.find(line) == std::string::npos) lines.push_back(line);
    }
    return lines;
  }

  JsonValue info(const std::string& file) {
    folder.write("info.json", run({"info", file, "--json"}));
    return info_.emplace(folder / "info.json").root();
  }

  const std::string ball = R"({"name": "ball", "shape": {"type": "sphere", "radius": 0.1}, "position": [0, 5, 4]},)";

 private:
  std::optional<JsonDocument> info_;
};

TEST_F(Reviewing, AFailedGoldenNamesTheBodyAndKeyThatChanged) {
  for (const std::string store : {"cache", "hashes"}) {
    write_level("[0, -0.02, 0]", "");
    folder.write("g/a.json", R"({"kiln_golden": 1, "scene": "../level.json", "store": ")" + store + "\"}");
    run({"golden", "update", "g"});
    write_level("[0, -0.03, 0]", ball);
    const std::string text = run({"golden", "check", "g"}, 1);
    EXPECT_TRUE(says(text, "bodies[board].position changed from [0,-0.02,0] to [0,-0.03,0]"));
    EXPECT_TRUE(says(text, "bodies[ball] was added"));
    EXPECT_FALSE(says(text, "bodies[tin]"));
  }
}

TEST_F(Reviewing, AFailedGoldenNamesTheFileThatChanged) {
  const std::string faces = "v 1 0 0\nv 0 0 1\nv 0 1 0\nf 1 2 3\nf 1 4 2\nf 2 4 3\nf 1 3 4\n";
  folder.write("rock.obj", "v 0 0 0\n" + faces);
  folder.write("g/a.json", R"({"kiln": 1, "time": {"duration": 0.2}, "bodies": [
    {"name": "rock", "shape": {"type": "mesh", "file": "../rock.obj"}, "angular_velocity": [1, 2, 3]}]})");
  run({"golden", "update", "g"});
  folder.write("rock.obj", "v 0 -1 0\n" + faces);
  EXPECT_TRUE(says(run({"golden", "check", "g"}, 1), "rock.obj changed"));
}

TEST_F(Reviewing, AGoldenCaseCanSettle) {
  folder.write("g/a.json", R"({"kiln_golden": 1, "command": "settle", "scene": "../level.json"})");
  EXPECT_TRUE(says(run({"golden", "update", "g"}), "1 frame of 41 bodies"));
  run({"golden", "check", "g"});
  write_level("[0, -0.03, 0]", "");
  EXPECT_TRUE(says(run({"golden", "check", "g"}, 1), "position by 0.01 m"));
  write_level("[0, -0.02, 0]", ball);
  EXPECT_TRUE(says(run({"golden", "update", "g"}, 1), "still awake: \"ball\""));
}

TEST_F(Reviewing, DiffComparesStates) {
  run({"settle", "level.json", "-o", "a.json"});
  run({"settle", "level.json", "-o", "low.json", "--set", "bodies.board.position=[0,-0.03,0]"});
  run({"settle", "level.json", "-o", "few.json", "--set", "bodies.tin.grid.count=[39,1,1]"});
  EXPECT_TRUE(says(run({"diff", "a.json", "a.json"}), "are the same: 40 bodies"));
  const std::string lowered = run({"diff", "a.json", "low.json"}, 1);
  EXPECT_TRUE(says(lowered, "moved by 0.01 m"));
  EXPECT_TRUE(says(lowered, "30 more moved"));
  run({"diff", "a.json", "low.json", "--tolerance", "0.02"});
  EXPECT_TRUE(says(run({"diff", "a.json", "few.json", "--tolerance", "inf"}, 1), "bodies only in a.json"));
  run({"bake", "level.json", "-o", "a.kiln"});
  EXPECT_TRUE(says(run({"diff", "a.json", "a.kiln"}, 2), "two of a kind"));
  EXPECT_TRUE(says(run({"diff", "a.json", "level.json"}, 2), "this is a scene"));
}

TEST_F(Reviewing, SlidingAShelfRewritesOnlyItsOwnLine) {
  run({"settle", "level.json", "-o", "a.json"});
  write_level("[0.01, -0.02, 0]", "");
  run({"settle", "level.json", "--state", "a.json", "-o", "b.json"});
  const std::vector<std::string> lines = new_lines("a.json", "b.json");
  ASSERT_EQ(lines.size(), 1) << folder.read("b.json");
  EXPECT_TRUE(says(lines[0], "\"board\""));
  run({"bake", "level.json", "--state", "b.json", "-o", "a.csv"});
  for (const CsvRow& row : csv("a.csv")) EXPECT_NE(row[kAsleep], "0");
}

TEST_F(Reviewing, InfoPrintsJson) {
  run({"settle", "level.json", "-o", "a.json"});
  run({"bake", "level.json", "-o", "a.kiln", "--fps", "24"});
  folder.write("a.obj", "v 0 0 0\nv 3 0 0\nv 0 0 2\nv 0 1 0\nf 1 2 3\nf 1 4 2\nf 2 4 3\nf 1 3 4\n");
  EXPECT_EQ(info("a.json").at("asleep").number(), 40);
  EXPECT_EQ(info("a.kiln").at("kind").text(), "cache");
  EXPECT_EQ(info("a.kiln").at("last_frame").number(), 73);
  EXPECT_NEAR(info("a.obj").at("volume").number(), 1, 1e-12);
  EXPECT_EQ(info("a.obj").at("nodes").item(0).at("size").vec3(), (Vec3{3, 1, 2}));
}

}  // namespace
}  // namespace kiln
