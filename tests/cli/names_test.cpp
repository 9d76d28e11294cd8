#include "tests/cli/program.h"

namespace kiln {
namespace {

using ForeignNames = ProgramTest;

TEST_F(ForeignNames, FoldersBackslashesAndTheLocaleChangeNothing) {
  const std::string mesh = "v 0 0 0\nv 0.4 0 0\nv 0 0.4 0\nv 0 0 0.4\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
  const auto scene_with = [](const std::string& path) {
    return R"({"kiln": 1, "units": "IN", "time": {"duration": 0.2}, "bodies": [
        {"name": "Würfel 石 🎲", "shape": {"type": "mesh", "file": ")" +
           path + R"("}, "position": [0, 1.5, 0]}]})";
  };
  folder.write("rock.obj", mesh);
  folder.write("plain.json", scene_with("rock.obj"));
  ASSERT_EQ(kiln({"bake", "plain.json", "-o", "plain.kiln", "-o", "plain.csv"}).status, 0);
  EXPECT_EQ(csv("plain.csv").at(1).at(2), "Würfel 石 🎲");

  std::filesystem::create_directories(folder / "Größe 1/模型");
  folder.write("Größe 1/模型/камень.OBJ", mesh);
  folder.write("Größe 1/scène.json", scene_with(R"(.\\模型\\камень.OBJ)"));
  // Turkish has a decimal comma, and another lower case of I.
  for (const char* locale : {"C", "tr_TR.UTF-8", "no such locale"}) {
    environment = {{"LC_ALL", locale}};
    const Outcome outcome = kiln({"bake", "Größe 1/scène.json", "-o", "Größe 1/é.kiln", "-o", "Größe 1/é.csv"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(folder.read("Größe 1/é.kiln") == folder.read("plain.kiln")) << locale;
    EXPECT_EQ(folder.read("Größe 1/é.csv"), folder.read("plain.csv")) << locale;
  }
}

}  // namespace
}  // namespace kiln
