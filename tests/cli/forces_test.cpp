// `--forces`: what it records, and that it changes nothing else.
#include "io/cache/cache_reader.h"
#include "tests/cli/program.h"
#include "tests/support/input_errors.h"

namespace kiln {
namespace {

// In centimetres, and named so that the order of the names is not that of the places.
constexpr const char* kLoadedScene = R"({"kiln": 1, "units": "cm", "time": {"duration": 1}, "bodies": [
    {"name": "ground", "type": "static", "shape": {"type": "plane"}},
    {"name": "crate", "shape": {"type": "box", "size": [40, 40, 40]}, "position": [300, 20, 0], "mass": 10},
    {"name": "ceiling", "type": "static", "shape": {"type": "box", "size": [100, 10, 100]}, "position": [0, 205, 0]},
    {"name": "hung", "shape": {"type": "box", "size": [20, 20, 20]}, "position": [0, 190, 0], "mass": 50},
    {"name": "bob", "shape": {"type": "sphere", "radius": 5}, "position": [-300, 200, 0], "velocity": [0, 0, 90]},
    {"name": "pillar", "shape": {"type": "box", "size": [30, 90, 30]}, "position": [0, 75, 400],
     "angular_velocity": [0, 0, 2], "fracture": {"pieces": 8, "glue": {"strength": 2e4}}}],
  "joints": [{"type": "rope", "a": "bob", "anchor_b": [-300, 300, 0], "length": 100}],
  "glue": [{"bodies": "hung", "to": "ceiling", "strength": 1e5}]})";

class RecordedForces : public ProgramTest {
 protected:
  RecordedForces() { folder.write("s.json", kLoadedScene); }

  std::string succeed(const Arguments& arguments) {
    const Outcome outcome = kiln(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.err;
  }

  void expect_known_forces(CacheReader& cache, std::int64_t sample) {
    const auto id_of = [&](const std::string& name) {
      const std::vector<ShotBody>& bodies = cache.shot().bodies;
      return static_cast<BodyId>(std::ranges::find(bodies, name, &ShotBody::name) - bodies.begin());
    };
    const Frame frame = cache.read(sample);
    ASSERT_TRUE(frame.forces.has_value());
    const FrameForces forces = frame.forces.value_or(FrameForces{});
    Vec3 support;
    for (const auto& [a, b, point, force] : forces.contacts) {
      if (a != id_of("crate") && b != id_of("crate")) continue;
      support += b == id_of("crate") ? force : -force;
      EXPECT_NEAR(length(point - Vec3{300, 0, 0}), std::sqrt(800.0), 0.01);  // at a corner
    }
    EXPECT_LT(length(support - Vec3{0, 98.1, 0}), 0.1);

    const auto holds_up = [&](const BondLoad& bond) { return bond.a == id_of("hung") || bond.b == id_of("hung"); };
    const auto bond = std::ranges::find_if(forces.bonds, holds_up);
    ASSERT_NE(bond, forces.bonds.end());
    EXPECT_NEAR(bond->load, 50 * 9.81 / 0.04 / 1e5, 1e-3);
    EXPECT_LT(length(bond->point - Vec3{0, 200, 0}), 1e-6);

    ASSERT_EQ(forces.anchors.size(), 1);
    EXPECT_LT(length(forces.anchors[0].on_a - frame.bodies[id_of("bob")].pose.position), 1e-9);
    EXPECT_EQ(forces.anchors[0].on_b, (Vec3{-300, 300, 0}));
  }
};

TEST_F(RecordedForces, AreTheKnownOnesAwakeOrAsleepAndLeaveTheMotionAlone) {
  for (const std::string option : {"--quality=film", "--quality=draft", "--step-rate=130"}) {
    SCOPED_TRACE(option);
    succeed({"bake", "s.json", option, "-o", "plain.kiln"});
    succeed({"bake", "s.json", option, "-o", "a.kiln", "--forces"});
    succeed({"diff", "plain.kiln", "a.kiln"});
    EXPECT_FALSE(CacheReader(folder / "plain.kiln").read(3).forces.has_value());
    CacheReader cache(folder / "a.kiln");
    expect_known_forces(cache, 3);
    expect_known_forces(cache, 24);
    EXPECT_TRUE(cache.read(24).bodies[2].asleep) << cache.shot().bodies[2].name;
  }
}

TEST_F(RecordedForces, ReachThePreviewThroughACacheAResumeAndAWedge) {
  succeed({"bake", "s.json", "--forces", "-o", "a.kiln", "-o", "a.html", "--threads", "1"});
  EXPECT_TRUE(says(folder.read("a.html"), "class=\"forces\""));
  succeed({"export", "a.kiln", "-o", "b.html"});
  EXPECT_TRUE(folder.read("a.html") == folder.read("b.html"));

  succeed({"bake", "s.json", "--forces", "-o", "c.kiln", "--checkpoint", "c.saved", "--duration", "0.5"});
  succeed({"bake", "s.json", "--forces", "-o", "c.kiln", "--checkpoint", "c.saved", "--resume", "--threads", "2"});
  EXPECT_TRUE(folder.read("a.kiln") == folder.read("c.kiln"));

  succeed({"wedge", "s.json", "-o", "w", "--seeds", "0", "--forces", "--plan"});
  succeed({"wedge", "w"});
  EXPECT_TRUE(folder.read("a.html") == folder.read("w/seed_0/bake.html"));
}

TEST_F(RecordedForces, ABakeWithoutThemDoesNotStandInForOneWithThem) {
  succeed({"bake", "s.json", "-o", "a.kiln", "--if-stale"});
  EXPECT_TRUE(says(succeed({"bake", "s.json", "-o", "a.kiln", "--if-stale", "--forces"}), "is stale"));
  EXPECT_TRUE(says(succeed({"bake", "s.json", "-o", "a.kiln", "--if-stale", "--forces"}), "nothing to bake"));

  succeed({"bake", "s.json", "-o", "b.kiln", "--checkpoint", "b.saved", "--duration", "0.5"});
  const Outcome refused = kiln({"bake", "s.json", "-o", "b.kiln", "--checkpoint", "b.saved", "--resume", "--forces"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_TRUE(says(refused.err, "recorded no forces")) << refused.err;
}

}  // namespace
}  // namespace kiln
