// init, the man page, completion, KILN_SIMD, and outputs that tell nothing of where or when they were made.
#include <unistd.h>

#include <cstring>
#include <regex>

#include "tests/cli/program.h"
#include "tests/support/input_errors.h"

namespace kiln {
namespace {

class SettingUp : public ProgramTest {
 protected:
  Outcome kiln_with(const char* variable, const std::string& value, const Arguments& arguments) {
    setenv(variable, value.c_str(), 1);
    Outcome outcome = kiln(arguments);
    unsetenv(variable);
    return outcome;
  }

  // What bash offers for the last of the words.
  std::string offers(const std::string& words) {
    folder.write("kiln.bash", kiln({"completion", "bash"}).out);
    folder.write("try.bash",
                 "cd \"${0%/*}\"; source kiln.bash; COMP_WORDS=(kiln " + words +
                     "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _kiln; echo -n \"${COMPREPLY[*]}\" >offers");
    EXPECT_EQ(std::system(("bash '" + (folder / "try.bash").string() + "'").c_str()), 0);
    return folder.read("offers");
  }
};

TEST_F(SettingUp, InitWritesASceneThatBakesAndNeverReplacesOne) {
  ASSERT_EQ(kiln({"init"}).status, 0);
  EXPECT_EQ(folder.names(), (std::set<std::string>{"scene.json", "kiln.schema.json"}));
  EXPECT_EQ(folder.read("kiln.schema.json"), kiln({"schema"}).out);
  EXPECT_EQ(kiln({"check", "--strict", "scene.json"}).status, 0);
  EXPECT_EQ(kiln({"bake", "scene.json", "-o", "scene.html", "--duration", "0.6"}).status, 0);

  folder.write("scene.json", "mine");
  EXPECT_EQ(kiln({"init"}).status, 2);
  EXPECT_EQ(folder.read("scene.json"), "mine");
  EXPECT_TRUE(says(kiln({"init", "new/my shot.json"}).err, "kiln bake 'new/my shot.json' -o 'new/my shot.kiln'"));
  EXPECT_EQ(kiln({"init", "other"}).status, 0);
  EXPECT_EQ(folder.read("other/scene.json"), folder.read("new/my shot.json"));
}

TEST_F(SettingUp, TheManPageAndCompletionHaveEveryOption) {
  const std::string man = std::regex_replace(kiln({"man"}).out, std::regex(R"(\\-)"), "-");
  const std::string bash = kiln({"completion", "bash"}).out, zsh = kiln({"completion", "zsh"}).out,
                    fish = kiln({"completion", "fish"}).out;
  const std::regex option("--[a-z-]+");
  for (Arguments command : {Arguments{"bake"}, {"settle"}, {"export"}, {"diff"}, {"golden", "check"}}) {
    command.emplace_back("--help");
    const std::string help = kiln(command).out;
    ASSERT_TRUE(says(help, "--quiet"));
    for (std::sregex_iterator found(help.begin(), help.end(), option), end; found != end; ++found) {
      for (const std::string* text : {&man, &bash, &zsh})
        EXPECT_NE(text->find(found->str()), text->npos) << found->str();
      EXPECT_NE(fish.find("-l " + found->str().substr(2)), fish.npos) << found->str();
    }
  }
  EXPECT_EQ(kiln({"completion", "csh"}).status, 2);
}

TEST_F(SettingUp, BashCompletesCommandsOptionsKeywordsAndFiles) {
  folder.write("my shot.json", "");
  EXPECT_EQ(offers("gol"), "golden");
  EXPECT_EQ(offers("golden ''"), "check update");
  EXPECT_EQ(offers("golden check --ju"), "--junit");
  EXPECT_EQ(offers("check --ju"), "");
  EXPECT_EQ(offers("bake --quality ''"), "draft film reference");
  EXPECT_EQ(offers("bake --usd-layout = i"), "instancer");
  EXPECT_EQ(offers("bake --fps ''"), "");
  EXPECT_EQ(offers("bake my"), "my shot.json");
}

TEST_F(SettingUp, TheEnvironmentCanForceASimdTarget) {
  const std::string about = kiln({"about"}).out;
  std::smatch last;
  ASSERT_TRUE(std::regex_search(about, last, std::regex("SIMD targets.* (\\w+)\n"))) << about;
  EXPECT_TRUE(kiln_with("KILN_SIMD", last[1], {"about"}).out.ends_with(" " + last.str(1) + "\n"));
  const Outcome refused = kiln_with("KILN_SIMD", "mmx", {"about"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_TRUE(says(refused.err, last[1]));
}

TEST_F(SettingUp, OutputsHoldNoTimeHostOrPath) {
  const std::vector<std::string> frames{"a.kiln", "a.csv", "a.json", "a.usda", "a.glb", "a.html", "a.chan"};
  const auto outputs_in = [&](const std::string& place, const std::string& prefix, const char* zone) {
    std::filesystem::create_directories(folder / (place + "/parts"));
    // The line in the mesh and the idle drag each bring a warning that names a file.
    folder.write(place + "/parts/rock.obj",
                 "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\nl 1 2\n");
    folder.write(place + "/parts/air.json", R"({"kiln": 1, "forces": [{"type": "drag"}]})");
    folder.write(place + "/shot.json", R"({"kiln": 1, "include": "parts/air.json", "time": {"duration": 1}, "bodies": [
        {"name": "rock", "shape": {"type": "mesh", "file": "parts/rock.obj"}}], "joints": [{"type": "fixed", "a": "rock"}]})");
    const std::string at = prefix + place + "/";
    Arguments bake{"bake",          at + "shot.json", "--events", at + "events.json",
                   "--joint-loads", at + "loads.csv", "--report", at + "report.json"};
    for (const std::string& name : frames) bake.insert(bake.end(), {"-o", at + name});
    for (const Arguments& command : {bake,
                                     {"settle", at + "shot.json", "--duration", "9", "-o", at + "state.json"},
                                     {"golden", "update", at, "--only", "shot", "--store", "hashes"},
                                     {"golden", "check", at, "--only", "shot", "--junit", at + "junit.xml"}}) {
      const Outcome outcome = kiln_with("TZ", zone, command);
      EXPECT_EQ(outcome.status, 0) << outcome.err;
    }
    std::map<std::string, std::string> outputs;
    for (const auto& entry : std::filesystem::directory_iterator(folder / place)) {
      const std::string name = entry.path().filename();
      if (entry.is_regular_file()) outputs[name] = folder.read(place + "/" + name);
    }
    std::string& report = outputs["report.json"];
    EXPECT_TRUE(says(report, "\"parts/air.json:1: forces[0]"));
    report.erase(report.find("\"wall_seconds\""));  // the last section, and the one exception
    return outputs;
  };
  // These two zones are never on the same date.
  const auto here = outputs_in("here/shots", "", "WEST+12");
  const auto there = outputs_in("far/away/shots", folder.path().string() + "/", "EAST-14");
  ASSERT_EQ(here.size(), frames.size() + 7);
  char host[256] = {};
  ASSERT_EQ(gethostname(host, sizeof host - 1), 0);
  const std::time_t now = std::time(nullptr);
  const std::string year = std::to_string(std::gmtime(&now)->tm_year + 1900) + "-";
  for (const auto& [name, bytes] : there) {
    EXPECT_TRUE(bytes == here.at(name)) << name;
    // A short name such as "box" could be there by chance.
    for (const std::string& secret : {folder.path().string(), std::string(KILN_SOURCE_DIR), year,
                                      std::strlen(host) > 8 ? std::string(host) : year}) {
      EXPECT_EQ(bytes.find(secret), bytes.npos) << name << " holds " << secret;
    }
  }
}

}  // namespace
}  // namespace kiln
