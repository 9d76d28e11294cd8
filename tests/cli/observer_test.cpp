// What an observer sees when light is slow, against the formulas of special relativity.
#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/math/vec3.h"
#include "tests/cli/program.h"

namespace kiln {
namespace {

using testing::HasSubstr;

class Observer : public ProgramTest {
 protected:
  using Json = nlohmann::json;
  static constexpr double kLight = 10;

  static Vec3 vec(const Json& numbers, std::size_t item = 0) {
    return {numbers[3 * item], numbers[3 * item + 1], numbers[3 * item + 2]};
  }
  static Json ball(const char* name, const Vec3& at, const Vec3& velocity = {}, double radius = 0.1) {
    return {{"name", name},
            {"shape", {{"type", "sphere"}, {"radius", radius}}},
            {"position", {at.x, at.y, at.z}},
            {"velocity", {velocity.x, velocity.y, velocity.z}}};
  }
  static const Json& named(const Json& items, const std::string& name) {
    for (const Json& item : items) {
      if (item["name"] == name) return item;
    }
    throw std::runtime_error("nothing is named " + name);
  }
  static std::vector<Vec3> points_of(const Json& frame, const std::string& mesh) {
    const Json& numbers = named(frame["meshes"], mesh)["points"];
    std::vector<Vec3> points(numbers.size() / 3);
    for (std::size_t i = 0; i < points.size(); ++i) points[i] = vec(numbers, i);
    return points;
  }

  void bake(double duration, const std::vector<Json>& bodies, const Json& more = Json::object()) {
    Json scene{{"kiln", 1}, {"gravity", {0, 0, 0}}, {"time", {{"duration", duration}}}, {"bodies", bodies}};
    scene.merge_patch(more);
    folder.write("shot.json", scene.dump());
    const Outcome outcome = kiln({"bake", "shot.json", "-o", "shot.kiln"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  Outcome observe(Arguments arguments) {
    arguments.insert(arguments.begin(), {"export", "shot.kiln", "--observer", "ship", "--light-speed", "10"});
    return kiln(arguments);
  }

  Json seen(Arguments arguments = {}) {
    arguments.insert(arguments.end(), {"-o", "seen.json"});
    const Outcome outcome = observe(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Json::parse(folder.read("seen.json"));
  }

  std::string refusal(const Arguments& arguments) {
    const Outcome outcome = observe(arguments);
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  }
};

TEST_F(Observer, AMovingClockRunsSlowAndALampIsAberrated) {
  const double beta = 0.8, gamma = 1 / 0.6;
  const Vec3 lamp{12, 3, 1};
  bake(4, {ball("ship", {}, {8, 0, 0}), ball("lamp", lamp)});
  const Json frames = seen()["frames"];
  ASSERT_EQ(frames.size(), 61);
  for (const Json& frame : frames) {
    const double time = frame["world_time"];
    EXPECT_NEAR(time, gamma * frame["time"].get<double>(), 1e-9);
    const Vec3 r = lamp - Vec3{8 * time, 0, 0};
    const Json& body = named(frame["bodies"], "lamp");
    EXPECT_LT(length(vec(body["position"]) - Vec3{gamma * (r.x + beta * length(r)), r.y, r.z}), 1e-9);
    EXPECT_NEAR(body["doppler"], gamma * (1 + beta * r.x / length(r)), 1e-9);
    EXPECT_LT(length(vec(body["velocity"]) - Vec3{-8, 0, 0}), 1e-9);
  }
  const Vec3 ahead = vec(named(frames.front()["meshes"], "lamp")["colours"]);
  const Vec3 behind = vec(named(frames.back()["meshes"], "lamp")["colours"]);
  EXPECT_GT(ahead.z / ahead.x, 4 * behind.z / behind.x);
  EXPECT_GT(length(ahead), 4 * length(behind));
}

TEST_F(Observer, ARecedingLampIsSeenLateAndRedAndSoIsItsVanishing) {
  Json lamp = ball("lamp", {2, 0, 0}, {6, 0, 0});
  lamp["vanish_time"] = 1;
  bake(2.4, {ball("ship", {}), lamp});
  const Json frames = seen()["frames"];
  for (const Json& frame : frames) {
    const double time = frame["world_time"];
    EXPECT_TRUE(time < 1.85 || frame["absent"] == Json::array({"lamp"})) << time;  // it was 8 m away
    if (time > 1.73 || std::abs(time - 0.2) < 0.01) continue;
    const Json& body = named(frame["bodies"], "lamp");
    EXPECT_NEAR(body["position"][0], time < 0.2 ? 2 : (2 + 6 * time) / 1.6, 1e-9);
    EXPECT_NEAR(body["doppler"], time < 0.2 ? 1 : 0.5, 1e-9);
  }
  EXPECT_EQ(named(frames.back()["meshes"], "lamp")["present"], false);
}

// Penrose 1959. Either of the two may be the one that moves.
TEST_F(Observer, APassingSpheresOutlineStaysACircle) {
  for (const double own : {0.0, 9.0}) {
    bake(2, {ball("ship", {}, {own, 0, 0}), ball("globe", {9, 0, 4}, {own - 9, 0, 0}, 1)});
    const Json frames = seen()["frames"];
    for (const Json& frame : frames) {
      const Json& globe = named(frame["bodies"], "globe");
      if (frame["world_time"] < 1.25) continue;  // until then some of it is seen to stand
      const std::vector<Vec3> points = points_of(frame, "globe");
      Vec3 axis = normalized(vec(globe["position"]));
      const Vec3 across = cross(kUnitY, axis);
      const auto reach = [&](const Vec3& way) {
        double most = -1;
        for (const Vec3& point : points) most = std::max(most, std::atan2(dot(point, way), dot(point, axis)));
        return most;
      };
      const double off_centre = (reach(across) - reach(-across)) / 2;
      axis = axis * std::cos(off_centre) + across * std::sin(off_centre);
      for (double turn = 0; turn < 6.2; turn += 0.3) {
        const Vec3 way = kUnitY * std::cos(turn) + cross(kUnitY, axis) * std::sin(turn);
        EXPECT_NEAR(reach(way) / reach(kUnitY), 1, 0.005) << own << " " << frame["frame"];
      }
    }
  }
}

// Terrell 1959: seen square on from afar, its side is cos(turn) wide and its back sin(turn).
TEST_F(Observer, APassingCubeSeemsTurnedByTheArcsineOfBeta) {
  for (const double beta : {0.5, 0.9}) {
    Json cube = ball("cube", {-beta * kLight, 0, 10}, {beta * kLight, 0, 0});
    cube["shape"] = {{"type", "box"}, {"size", {0.01, 0.01, 0.01}}};
    bake(2, {ball("ship", {}), cube});
    std::vector<double> bearings;
    for (const Vec3& point : points_of(seen({"--frames", "51"})["frames"][0], "cube"))
      bearings.push_back(point.x / point.z * 1000);  // in its sides
    std::ranges::sort(bearings);
    ASSERT_EQ(bearings.size(), 24);
    const double turn = std::asin(beta), outer = (std::sin(turn) + std::cos(turn)) / 2;
    const double inner = std::abs(std::sin(turn) - std::cos(turn)) / 2;
    const double upright_edges[] = {-outer, -inner, inner, outer};
    for (std::size_t i = 0; i < bearings.size(); ++i) EXPECT_NEAR(bearings[i], upright_edges[i / 6], 2e-3) << beta;
  }
}

TEST_F(Observer, ASteadyThrustGivesHyperbolicMotion) {
  constexpr double kThrust = 8;  // m/s^2, as it is felt
  Json ship{{"name", "ship"}, {"type", "kinematic"}, {"shape", ball("", {})["shape"]}, {"interpolation", "smooth"}};
  for (int key = -10; key <= 310; ++key) {
    const double t = key / 100.0, x = kLight * kLight / kThrust * (std::hypot(1, kThrust * t / kLight) - 1);
    ship["keys"].push_back({{"time", t}, {"position", {x, 0, 0}}});
  }
  bake(3, {ship, ball("star", {500, 0, 0})});
  const Json frames = seen()["frames"];
  ASSERT_EQ(frames.size(), 51);  // 1.25 asinh(2.4) is 2.012 s
  for (const Json& frame : frames) {
    const double rapidity = kThrust * frame["time"].get<double>() / kLight;
    EXPECT_NEAR(frame["world_time"], kLight / kThrust * std::sinh(rapidity), 1e-5);
    EXPECT_NEAR(named(frame["bodies"], "star")["doppler"].get<double>() / std::exp(rapidity), 1, 1e-3);
  }
}

TEST_F(Observer, AFallingClockIsExactInSlowMotionToo) {
  bake(2, {ball("ship", {})}, {{"gravity", {0, -9, 0}}, {"time", {{"time_scale", 0.5}}}});
  const Json frames = seen()["frames"];
  ASSERT_GT(frames.size(), 40);
  for (const Json& frame : frames) {
    const double beta = 0.9 * 0.5 * frame["world_time"].get<double>();
    EXPECT_NEAR(0.5 * frame["time"].get<double>(), (beta * std::sqrt(1 - beta * beta) + std::asin(beta)) / 1.8, 1e-9);
  }
}

TEST_F(Observer, EdgesAreDividedWithNoCracks) {
  const Json wall{
      {"name", "wall"}, {"type", "static"}, {"position", {4, 0, 2}}, {"shape", {{"type", "box"}, {"size", {6, 9, 1}}}}};
  bake(1, {ball("ship", {}, {9, 0, 0}), wall});
  const Json view = seen({"--frames", "5"});
  const Json& mesh = named(view["meshes"], "wall");
  const std::vector<Vec3> points = points_of(view["frames"][0], "wall");
  EXPECT_GT(points.size(), 1000);
  EXPECT_EQ(mesh["uvs"].size(), 2 * points.size());
  std::map<std::array<double, 6>, int> edges;
  for (std::size_t i = 0; i < mesh["triangles"].size(); ++i) {
    const Vec3 a = points[mesh["triangles"][i]], b = points[mesh["triangles"][i % 3 == 2 ? i - 2 : i + 1]];
    ++edges[{a.x, a.y, a.z, b.x, b.y, b.z}];
    --edges[{b.x, b.y, b.z, a.x, a.y, a.z}];
  }
  EXPECT_THAT(edges, testing::Each(testing::Pair(testing::_, 0)));
  EXPECT_LT(4 * points_of(seen({"--frames", "5", "--edge-angle", "24"})["frames"][0], "wall").size(), points.size());
}

TEST_F(Observer, EachPointOfClothAndEachParticleHasItsOwnDelay) {
  bake(1, {ball("ship", {})}, Json::parse(R"({"gravity": [0, -4, 0],
    "deformables": [{"name": "sheet", "type": "cloth", "size": [4, 4], "resolution": 4, "position": [5, 0, 0]}],
    "particles": [{"name": "sparks", "count": 20, "position": [0, 0, 3], "speed": 2, "lifetime": 5}]})"));
  ASSERT_EQ(kiln({"export", "shot.kiln", "-o", "baked.json"}).status, 0);
  const Json baked = Json::parse(folder.read("baked.json"))["frames"], frame = seen()["frames"][22];
  const double now = frame["world_time"], beta = 0.4 * now, gamma = 1 / std::sqrt(1 - beta * beta);
  for (const auto& [kind, list] : {std::pair("deformables", "points"), std::pair("particles", "positions")}) {
    const Json& points = frame[kind][0][list];
    ASSERT_GE(points.size(), 60);
    for (std::size_t i = 0; i < points.size() / 3; ++i) {
      // Back into the world's frame. The ship falls along -y, and the level sheet is no thinner for its own fall.
      const Vec3 p = vec(points, i), r{p.x, gamma * (p.y + beta * length(p)), p.z};
      const double sample = 25 * (now - length(r) / kLight);
      const auto before = static_cast<std::size_t>(sample);
      const Vec3 a = vec(baked[before][kind][0][list], i), b = vec(baked[before + 1][kind][0][list], i);
      EXPECT_LT(length(r - Vec3{0, 2 * now * now, 0} - a - (b - a) * (sample - before)), 1e-4) << kind;
    }
  }
}

TEST_F(Observer, AFireThatIsRedAtRestIsBlueFromAFastApproach) {
  const auto blueness = [&](double speed) {
    bake(0.2, {ball("ship", {}, {speed, 0, 0})},
         Json::parse(R"({"particles": [{"name": "fire", "type": "fire", "count": 1, "position": [50, 0, 0]}]})"));
    const Vec3 colour = vec(named(seen()["frames"][0]["meshes"], "fire")["colours"]);
    return colour.z / colour.x;
  };
  EXPECT_LT(blueness(0), 0.2);
  EXPECT_GT(blueness(9.9), 1);
}

TEST_F(Observer, ALiquidsSurfaceGoesWithItsParticles) {
  bake(0.4, {ball("ship", {}, {8, 0, 0})}, Json::parse(R"({"liquids": [{"name": "water", "spacing": 0.05,
    "fills": [{"min": [2, 1, 0], "max": [2.3, 1.3, 0.3]}]}]})"));
  const Json frame = seen()["frames"].back();
  const auto mean = [](const Json& numbers) {
    Vec3 sum;
    for (std::size_t i = 0; i < numbers.size() / 3; ++i) sum += vec(numbers, i);
    return sum * 3 / numbers.size();
  };
  const Json& surface = named(frame["meshes"], "water");
  EXPECT_GT(surface["triangles"].size(), 300);
  EXPECT_LT(length(mean(surface["points"]) - mean(frame["particles"][0]["positions"])), 0.02);
}

TEST_F(Observer, ABakeAnExportAndAPartOfItAgreeOnAnyThreads) {
  Json top = ball("top", {3, 0, 1}, {0, 2, 0}, 0.5);
  top["angular_velocity"] = {1, 2, 3};
  bake(0.6, {ball("ship", {}, {6, 0, 0}), top});
  const Json whole = seen({"-o", "seen.usda", "-o", "seen.glb", "-o", "seen.html", "-o", "seen.csv"});
  for (const std::string end : {".json", ".usda", ".glb", ".html", ".csv"}) {
    for (const char* threads : {"1", "3"}) {
      kiln({"bake", "shot.json", "--observer", "ship", "--light-speed", "10", "--threads", threads, "-o", "a" + end});
      EXPECT_TRUE(folder.read("a" + end) == folder.read("seen" + end)) << end;
    }
  }
  EXPECT_THAT(folder.read("seen.usda"), HasSubstr("primvars:displayColor.timeSamples"));
  EXPECT_TRUE(seen({"--frames", "9-10"})["frames"][1] == whole["frames"][9]);
  EXPECT_THAT(refusal({"--frames", "15", "-o", "a.json"}), HasSubstr("choose frames from 1 to 13"));
}

TEST_F(Observer, WhatReachesTheSpeedOfLightIsRefusedByNameAndFrame) {
  const Json falling{{"gravity", {0, -9.8, 0}}};
  bake(2, {ball("ship", {})}, falling);
  EXPECT_THAT(refusal({"-o", "a.json"}), HasSubstr("\"ship\" reaches the speed of light at frame 27"));
  bake(2, {ball("ship", {}), ball("shot", {3, 0, 0}, {0, 0, 10})});
  EXPECT_THAT(refusal({"-o", "a.json"}), HasSubstr("\"shot\" reaches the speed of light at frame 1 "));
  Json wheel = ball("wheel", {9, 0, 0}, {}, 2);
  wheel["angular_velocity"] = {0, 6, 0};
  bake(1, {ball("ship", {}), wheel});
  EXPECT_THAT(refusal({"-o", "a.json"}), HasSubstr("\"wheel\" reaches the speed of light at frame 1 "));
  bake(1, {ball("ship", {})}, Json::parse(R"({"particles": [{"name": "sparks", "count": 5, "speed": 30}]})"));
  EXPECT_THAT(refusal({"-o", "a.json"}), HasSubstr("\"sparks\" reaches the speed of light"));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "a.json"));
}

TEST_F(Observer, WhatCannotHoldAViewIsRefusedWithTheCause) {
  bake(0.2, {ball("ship", {})});
  for (const char* name : {"a.kiln", "a.pc2", "a.ply", "a.exr", "a.gltf"})
    EXPECT_THAT(refusal({"-o", name}), HasSubstr(std::string(name) + " cannot hold an observer's view"));
  EXPECT_THAT(refusal({"--events", "a.csv"}), HasSubstr("write them without --observer"));
  EXPECT_THAT(refusal({"-o", "a.glb", "--loop", "0.1"}), HasSubstr("--loop cannot"));
  EXPECT_THAT(refusal({"-o", "a.glb", "--gltf-layout", "skin"}), HasSubstr("keep their form"));
  EXPECT_THAT(refusal({"-o", "a.glb", "--observer", "shop"}), HasSubstr("did you mean \"ship\""));
  EXPECT_THAT(refusal({"-o", "a.glb", "--light-speed", "0"}), HasSubstr("expected a speed"));
  EXPECT_THAT(kiln({"export", "shot.kiln", "-o", "a.glb", "--observer", "ship"}).err, HasSubstr("--light-speed 10"));
  EXPECT_THAT(kiln({"export", "shot.kiln", "-o", "a.glb", "--light-speed", "9"}).err, HasSubstr("--observer BODY"));
}

}  // namespace
}  // namespace kiln
