// A body is steered to its mark, and its motion stays true.
#include "tests/cli/directing.h"

namespace kiln {
namespace {

class Targets : public Directing {
 protected:
  // Beside where the body comes to rest by itself.
  Vec3 mark_for(const std::string& body, const Vec3& shift) {
    bake("free.csv");
    return track("free.csv", body).back().position + shift;
  }

  static Arguments aiming(const std::string& targets, Arguments more = {}) {
    more.insert(more.end(), {"--set", "targets=[" + targets + "]"});
    return more;
  }

  // Between frames with no impact a die keeps its parabola, and it never gains energy.
  void expect_true_motion(const std::string& body) {
    const std::vector<Sample> samples = track("a.csv", body);
    const std::vector<CsvRow> events = csv("events.csv");
    const auto energy = [](const Sample& s) {
      return 9.81 * s.position.y + length_squared(s.velocity) / 2 + 0.04 * length_squared(s.spin) / 12;
    };
    int flights = 0;
    for (std::size_t i = 1; i < samples.size(); ++i) {
      const Sample &a = samples[i - 1], &b = samples[i];
      EXPECT_LT(energy(b), energy(a) + 1e-4) << b.time;
      const auto is_between = [&](const CsvRow& row) {
        return row[2] == "impact" && std::stod(row[1]) >= a.time && std::stod(row[1]) <= b.time;
      };
      if (std::min(a.position.y, b.position.y) < 0.175 || std::ranges::any_of(events, is_between)) continue;
      ++flights;
      EXPECT_LT(length(b.velocity - a.velocity + kUnitY * (9.81 * (b.time - a.time))), 1e-9) << b.time;
    }
    EXPECT_GE(flights, 9);
  }

  const std::string ball =
      R"({"name": "ball", "shape": {"type": "sphere", "radius": 0.1}, "position": [0, 9, 0], "velocity": [8, 0, 0]})";
};

TEST_F(Targets, ADieLandsOnItsMarkWithTheSameBitsOnAnyThreads) {
  write(die("die", 0));
  for (const Vec3& shift : {Vec3{0.3, 0, -0.2}, Vec3{-0.25, 0, 0.1}, Vec3{0, 0, 0.35}}) {
    const Vec3 mark = mark_for("die", shift);
    bake("b.csv", aiming(target("die", 3, mark), {"--threads", "1"}));
    bake("a.csv", aiming(target("die", 3, mark), {"--threads", "2", "--events", "events.csv"}));
    EXPECT_TRUE(folder.read("a.csv") == folder.read("b.csv"));
    EXPECT_LT(length(track("a.csv", "die").back().position - mark), 0.005);
    expect_true_motion("die");
    const std::vector<JsonValue> changes = report().at("changes").items();
    EXPECT_FALSE(changes.empty());
    for (const JsonValue& change : changes) EXPECT_LE(change.at("share").number(), 0.25 + 1e-12);
  }
}

TEST_F(Targets, TheChangeIsTheSmallestThatWillDo) {
  write(ball);
  bake("a.csv", aiming(target("ball", 0.5, {4, 9 - 9.81 / 8, 0.2})));
  const JsonValue changes = report().at("changes");
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes.item(0).at("kind").text(), "start");
  const Sample first = track("a.csv", "ball")[0];
  EXPECT_LT(length(first.velocity - Vec3{8, 0, 0.4}), 0.01);
  EXPECT_LT(length(first.spin), 1e-3);

  bake("free.csv");
  bake("a.csv", aiming(target("ball", 0.5, {4, 9 - 9.81 / 8, 0.001})));
  EXPECT_TRUE(folder.read("a.csv") == folder.read("free.csv"));
}

TEST_F(Targets, ABodyThatAppearsLateIsThrownThen) {
  write(ball);
  bake("a.csv", aiming(target("ball", 1, {8 * 0.499, 9 - 9.81 * 0.499 * 0.499 / 2, 0.2}),
                       {"--set", "bodies.ball.appear_time=0.501"}));
  EXPECT_NEAR(track("a.csv", "ball")[0].velocity.z, 0.2 / 0.499, 0.01);
}

TEST_F(Targets, TwoDiceShowTheFacesThatAreAskedFor) {
  write(die("a", 0) + "," + die("b", 2));
  const Vec3 mark = mark_for("a", {0.1, 0, 0.1});
  bake("a.csv",
       aiming(target("a", 3, mark, R"(, "top": [0, 0, 1])") + R"(, {"body": "b", "time": 3, "top": [0, 0, -1]})"));
  EXPECT_LT(length(track("a.csv", "a").back().position - mark), 0.005);
  EXPECT_GT(rotate(track("a.csv", "a").back().rotation, kUnitZ).y, 0.99);
  EXPECT_LT(rotate(track("a.csv", "b").back().rotation, kUnitZ).y, -0.99);
}

TEST_F(Targets, ADieComesToRestAtARotation) {
  write(die("die", 0));
  bake("a.csv", aiming(R"({"body": "die", "time": 3, "rotation": {"axis": [0, 1, 0], "degrees": 30}})"));
  EXPECT_LT(angle_between(track("a.csv", "die").back().rotation, about_axis_degrees(kUnitY, 30)), 5 * kPi / 180);
}

TEST_F(Targets, APieceOfABreakingBodyLandsOnItsMarkAtAnyHeight) {
  write(
      R"({"name": "vase", "shape": {"type": "box", "size": [0.4, 0.4, 0.4]}, "position": [0, 1.5, 0], "velocity": [3, -4, 0],
            "rotation": {"euler_xyz": [20, 0, 30]}, "material": "m", "fracture": {"pieces": 14, "glue": 2e4}})");
  const Vec3 mark = mark_for("vase_03", {0.1, 5, 0.15});
  bake("a.csv", aiming(target("vase_03", 3, mark, R"(, "any_height": true)")));
  EXPECT_LT(length(times(track("a.csv", "vase_03").back().position - mark, {1, 0, 1})), 0.005);
}

TEST_F(Targets, AnAnswerIsStoredForAsLongAsItFits) {
  write(die("die", 0));
  const std::string wanted = target("die", 3, mark_for("die", {0.2, 0, 0.2}));
  const Arguments storing = aiming(wanted, {"--steering", "keep.json"});
  EXPECT_FALSE(says(bake("a.kiln", storing), "no search"));
  const std::string first = folder.read("keep.json");
  EXPECT_TRUE(says(bake("b.kiln", storing), "no search"));
  EXPECT_TRUE(folder.read("a.kiln") == folder.read("b.kiln"));
  const std::string dust = R"(particles=[{"name": "dust", "type": "dust", "from": "impacts"}])";
  EXPECT_TRUE(says(bake("b.kiln", aiming(wanted, {"--steering", "keep.json", "--set", dust})), "no search"));
  EXPECT_FALSE(says(bake("b.kiln", aiming(wanted, {"--steering", "keep.json", "--set", "materials.m.friction=0.45"})),
                    "no search"));
  EXPECT_NE(folder.read("keep.json"), first);
  bake("a.csv");
  folder.write("other.json", "{}");
  EXPECT_TRUE(says(bake("b.kiln", aiming(wanted, {"--steering", "other.json"}), 2), "choose another name"));
  EXPECT_EQ(folder.read("other.json"), "{}");
}

TEST_F(Targets, AResumedBakeKeepsItsChanges) {
  write(die("die", 0));
  const std::string wanted = target("die", 3, mark_for("die", {0.2, 0, -0.2}));
  bake("whole.kiln", aiming(wanted));
  bake("a.kiln", aiming(wanted, {"--duration", "0.2", "--checkpoint", "c"}));
  EXPECT_TRUE(says(bake("a.kiln", aiming(wanted, {"--resume", "--checkpoint", "c"})), "resuming"));
  EXPECT_TRUE(folder.read("a.kiln") == folder.read("whole.kiln"));
}

TEST_F(Targets, AMarkOutOfReachGivesTheNearestMissAndTheReason) {
  write(ball + R"(, {"name": "box", "shape": {"type": "box", "size": [1, 1, 1]}, "position": [0, 0.5, 5]})");
  // A quarter of 8 m/s, for 0.5 s.
  const std::string far = bake("a.csv", aiming(target("ball", 0.5, {4, 9 - 9.81 / 8, 3})), 1);
  for (const char* part : {"the nearest miss is 2 m", "off by 3 m", "leeway"}) EXPECT_TRUE(says(far, part));
  EXPECT_FALSE(report().at("targets").item(0).at("met").boolean());
  bake("a.csv", aiming(target("ball", 0.5, {4, 9 - 9.81 / 8, 3}, R"(, "leeway": 0.8)")));
  EXPECT_TRUE(says(bake("a.csv", aiming(target("box", 1, {1, 0.5, 5})), 1), "nothing to change"));
  EXPECT_TRUE(says(bake("a.csv", aiming(target("ball", 0.5, {4, 20, 0})), 1), "higher than its pivot gets"));
}

TEST_F(Targets, OneThatMakesNoSenseIsRefused) {
  write(ball);
  const std::pair<std::string, std::string> faults[] = {{target("ground", 1, {}), "is not dynamic"},
                                                        {target("bal", 1, {}), "did you mean"},
                                                        {target("ball", 0, {}), "give a later time"},
                                                        {R"({"body": "ball", "time": 1})", "give a position"}};
  for (const auto& [given, message] : faults) EXPECT_TRUE(says(bake("a.csv", aiming(given), 2), message));
}

}  // namespace
}  // namespace kiln
