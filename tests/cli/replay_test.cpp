// Bodies follow an approved bake, while the rest is simulated anew.
#include "tests/cli/directing.h"

namespace kiln {
namespace {

class Replaying : public Directing {
 protected:
  Replaying() {
    write(bodies);
    bake("take.kiln", {"-o", "take.csv", "--events", "take_events.csv"});
  }

  std::vector<CsvRow> rows_of(const std::string& file, const std::string& prefix, std::size_t column = kBody) const {
    std::vector<CsvRow> rows = csv(file);
    std::erase_if(rows, [&](const CsvRow& row) { return !row[column].starts_with(prefix); });
    return rows;
  }

  const std::string bodies = die("die", 3) + R"(, {"name": "vase", "shape": {"type": "box", "size": [0.4, 0.4, 0.4]},
      "position": [0, 1, 0], "rotation": {"euler_xyz": [20, 0, 30]}, "appear_time": 0.11, "fracture": {"pieces": 6, "glue": 2e4}})";
  const std::string all = R"("replay": [{"cache": "take.kiln"}], )";
};

TEST_F(Replaying, NothingMovesAReplayedBodyAndItStopsWhatHitsIt) {
  const Vec3 rest = track("take.csv", "die").back().position;
  write(
      bodies +
          R"(, {"name": "anvil", "shape": {"type": "box", "size": [0.1, 0.1, 0.1]}, "mass": 1e4, "appear_time": 2, "position": )" +
          text_of(rest + kUnitY * 0.3) + "}",
      all);
  bake("a.csv");
  for (const char* name : {"die", "vase"}) EXPECT_TRUE(rows_of("a.csv", name) == rows_of("take.csv", name)) << name;
  EXPECT_NEAR(track("a.csv", "anvil").back().position.y, 0.25, 1e-4);
}

TEST_F(Replaying, ItsImpactsAndBreaksHappenAgainAndRaiseDust) {
  write(
      bodies,
      all +
          R"("particles": [{"name": "a", "type": "dust", "from": "breaks"}, {"name": "b", "type": "dust", "from": "impacts"}], )");
  bake("a.csv", {"--events", "events.csv"});
  for (const char* kind : {"impact", "break", "sleep", "appear"}) {
    EXPECT_FALSE(rows_of("events.csv", kind, 2).empty()) << kind;
    EXPECT_TRUE(rows_of("events.csv", kind, 2) == rows_of("take_events.csv", kind, 2)) << kind;
  }
  for (const JsonValue& system : report().at("particles").items()) EXPECT_GT(system.at("most").number(), 0);
}

TEST_F(Replaying, AFlightKeepsItsParabolaBetweenTheTakesFrames) {
  write(bodies, all);
  bake("a.csv", {"--fps", "60"});
  for (const Sample& sample : track("a.csv", "die")) {
    if (sample.time > 0.3) break;
    EXPECT_NEAR(sample.position.y, 1 - 9.81 * sample.time * sample.time / 2, 2e-3);
  }
}

TEST_F(Replaying, OneBodyIsRedoneFromAMomentAndTheRestAreKept) {
  const Vec3 mark = track("take.csv", "die").back().position + Vec3{0.1, 0, 0.1};
  for (const std::string until : {"0.2", "0.21"}) {
    write(bodies, R"("replay": [{"cache": "take.kiln"}, {"cache": "take.kiln", "body": "die", "until": )" + until +
                      R"(}], "targets": [)" + target("die", 3, mark) + "], ");
    bake("a.csv");
    EXPECT_TRUE(rows_of("a.csv", "vase") == rows_of("take.csv", "vase"));
    const std::vector<Sample> redone = track("a.csv", "die"), approved = track("take.csv", "die");
    for (int frame = 0; frame < 10; ++frame)  // it lands at 0.4 s
      EXPECT_LT(length(redone[frame].position - approved[frame].position), 1e-4) << frame;
    EXPECT_LT(length(redone.back().position - mark), 0.005);
  }
}

TEST_F(Replaying, ACacheThatDoesNotFitIsRefusedByBody) {
  bake("short.kiln", {"--duration", "0.2"});
  bake("late.kiln", {"--frames", "5-76"});
  write(bodies, all);
  const std::pair<std::string, std::string> faults[] = {
      {"bodies.die.shape.size=[0.2,0.2,0.21]", "another shape than the scene for \"die\""},
      {"bodies.vase.fracture.seed=7", "another shape than the scene for \"vase_"},
      {"replay[0].cache=short.kiln", "still moving"},
      {"replay[0].cache=late.kiln", "too late for \"die\""},
      {"replay[0].cache=none.kiln", "none.kiln"},
      {"replay[0].bodies=ground", "no body that can move"},
      {"up=z", "with y up"},
      {"targets=[" + target("die", 1, {}) + "]", "\"until\""}};
  for (const auto& [change, message] : faults) {
    EXPECT_TRUE(says(bake("a.csv", {"--set", change}, 2), message));
    EXPECT_EQ(kiln({"check", "s.json", "--set", change}).status, 2) << change;
  }
  EXPECT_TRUE(
      says(bake("a.csv", {"--set", "bodies.die.name=dice", "--set", "replay[0].bodies=*"}, 2), "lacks \"dice\""));
  const std::string take = folder.read("take.kiln");
  bake("take.kiln", {}, 2);
  EXPECT_TRUE(take == folder.read("take.kiln"));
}

}  // namespace
}  // namespace kiln
