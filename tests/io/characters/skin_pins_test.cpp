#include "tests/io/characters/character_files.h"

namespace kiln {
namespace {

class SkinPins : public Characters {
 protected:
  // It hangs 1 cm behind the spine's block, from y = 1.7. Its first three points are its top.
  static std::string cape(const std::string& pin, double z = -0.11) {
    return R"(, "deformables": [{"name": "cape", "type": "cloth", "size": [0.16, 0.4], "resolution": [2, 5],
      "upright": true, "position": [0, 1.5, )" +
           std::to_string(z) + R"(], "pins": [{)" + pin + "}]}]";
  }

  // A node "cloak" of the same form, skinned to the spine and painted from black at its top to white at its hem.
  void add_cloak() {
    std::vector<float> points, colours, weights;
    std::vector<std::uint8_t> joints, corners;
    for (std::uint8_t row = 0; row <= 5; ++row) {
      for (const float x : {-0.08F, 0.08F}) {
        points.insert(points.end(), {x, 1.7F - 0.08F * row, -0.11F});
        colours.insert(colours.end(), 3, row / 5.0F);
        joints.insert(joints.end(), {3, 0, 0, 0});
        weights.insert(weights.end(), {1, 0, 0, 0});
      }
      for (const int corner : {0, 2, 1, 1, 2, 3}) {
        if (row < 5) corners.push_back(2 * row + corner);
      }
    }
    const Json attributes{{"POSITION", accessor("VEC3", points)},
                          {"COLOR_0", accessor("VEC3", colours)},
                          {"JOINTS_0", accessor("VEC4", joints)},
                          {"WEIGHTS_0", accessor("VEC4", weights)}};
    const int mesh =
        add("meshes", {{"primitives", {{{"attributes", attributes}, {"indices", accessor("SCALAR", corners)}}}}});
    document["scenes"][0]["nodes"].push_back(add("nodes", {{"name", "cloak"}, {"mesh", mesh}, {"skin", 0}}));
  }

  // Where the spine takes a point of the pose at rest, if only the spine turns and the hips walk.
  static Vec3 on_spine(const Vec3& point, const Vec3& axis, double degrees, double walked = 0) {
    const Vec3 head{0, 1.4, 0};
    return head + rotate(about_axis_degrees(axis, degrees), point - head) + kUnitX * walked;
  }

  std::string advice_with(const std::string& bodies, const std::string& more) const {
    std::string text;
    for (const Advice& advice : advise(load(bodies, more))) text += advice.kind + ": " + advice.message;
    return text;
  }
};

TEST_F(SkinPins, PointsFollowTheSkinOrTheBoneByAnyOfTheirNames) {
  walk(1);
  turn(kSpine, kUnitY, 0, 160);
  const std::string named = imported(R"(, "name": "actor")"),
                    doll = ragdoll(R"("release_time": 2)", R"(, "name": "actor")");
  const std::string shaped =
      R"({"name": "actor", "type": "kinematic", "shape": {"type": "mesh", "file": "model.gltf"}})";
  for (const auto& [body, pin] : {std::pair{named, R"("body": "actor")"},
                                  {named, R"("body": "actor/hero")"},
                                  {named, R"("bone": "spine")"},
                                  {shaped, R"("body": "actor", "bone": "spine")"},
                                  {doll, R"("body": "actor")"},
                                  {doll, R"("body": "actor/hero", "bone": "spine")"}}) {
    const KeptFrames kept = baked(load(body, cape(R"("at": "top", )" + std::string(pin))));
    for (int point = 0; point < 3; ++point)
      EXPECT_TRUE(is_near(kept.points(10)[point], on_spine(kept.points(0)[point], kUnitY, 80, 1), 2e-4)) << body << pin;
  }
}

TEST_F(SkinPins, HairKeepsItsRootsAndTurnsWithTheSkin) {
  turn(kSpine, kUnitY, 0, 90);
  const std::string hair = R"(, "gravity": [0, 0, 0], "deformables": [{"type": "hair", "body": "hero", "count": 3,
    "length": 0.05, "segments": 3, "region": {"min": [0.09, 1.5, -0.05], "max": [0.11, 1.7, 0.05]}}])";
  for (const std::string& body : {imported(), ragdoll(R"("release_time": 9)")}) {
    const KeptFrames kept = baked(load(body, hair, 2.5));
    for (std::size_t point = 0; point < kept.points(0).size(); ++point)
      EXPECT_TRUE(is_near(kept.points(25)[point], on_spine(kept.points(0)[point], kUnitY, 90), 2e-4)) << body;
  }
}

TEST_F(SkinPins, ACapeStaysOnThroughAFallOnAnyNumberOfThreads) {
  walk(2);
  const LoadedScene loaded =
      load(std::string(kGround) + ", " + ragdoll(R"("release_time": 0.3)"), cape(R"("at": "top", "body": "hero")"), 2);
  const KeptFrames kept = baked(loaded);
  EXPECT_LT(kept.body(20, "spine").pose.position.y, 0.15);
  for (std::size_t frame = 0; frame <= 20; ++frame) {
    const Vec3 place = to_local(kept.body(frame, "spine").pose, kept.points(frame)[1]);
    EXPECT_TRUE(is_near(place, {0, 0.3, -0.11}, 2e-3)) << frame;
  }
  EXPECT_EQ(baked(loaded, 3).points(20), kept.points(20));
}

TEST_F(SkinPins, ARopeOnABoneBearsTheWholeRagdoll) {
  const KeptFrames kept = baked(load(ragdoll("", R"(, "mass": 30)"), R"(, "deformables": [{"type": "rope",
    "from": [0, 3, 0], "to": [0, 2.2, 0], "segments": 4, "mass_per_length": 0.1,
    "pins": [{"at": "start"}, {"at": "end", "bone": "head"}]}])"));
  EXPECT_TRUE(is_near(kept.body(10, "hips").pose.position, {0, 1, 0}, 0.01));
}

TEST_F(SkinPins, PaintedClothStartsSkinnedAndStraysNoFartherThanItsPaint) {
  add_cloak();
  turn(kSpine, kUnitX, -80, -90);  // the cloak ends up below the spine, and level
  const std::string placed = R"(, "position": [3, 0, 0], "rules": [{"match": "cloak", "skip": true}])";
  const LoadedScene loaded = load(imported(placed), R"(, "deformables": [{"type": "cloth", "collides_with": [],
    "stretch_stiffness": 50, "shape": {"type": "mesh", "file": "model.gltf", "node": "cloak"},
    "pins": [{"body": "hero", "max_distance": 0.05, "paint": "red"}]}])",
                                  3);
  const DeformableDescription& cloak = loaded.scene.deformables->items[0];
  EXPECT_TRUE(cloak.render->mesh->colours.empty());
  const KeptFrames kept = baked(loaded);
  for (std::size_t point = 0; point < cloak.points.size(); ++point) {
    const Vec3 skinned = on_spine(cloak.points[point], kUnitX, -90, 3);
    const double allowed = 0.05 * (1.7 - cloak.points[point].y) / 0.4;
    EXPECT_TRUE(is_near(kept.points(0)[point], on_spine(cloak.points[point], kUnitX, -80, 3)));
    EXPECT_NEAR(length(kept.points(30)[point] - skinned), allowed, 1e-3) << point;
  }
}

TEST_F(SkinPins, ClothWithNoSkinTakesTheWeightsOfTheNearest) {
  turn(kSpine, kUnitY, 40, 50);
  const LoadedScene loaded = load(imported(), cape(R"("body": "hero", "max_distance": 0.1)"));
  const DeformableDescription& item = loaded.scene.deformables->items[0];
  EXPECT_TRUE(is_near(item.start_points.front(), on_spine(item.points.front(), kUnitY, 40)));
  EXPECT_TRUE(is_near(item.start_points.back(), item.points.back()));  // it is behind the hips
}

TEST_F(SkinPins, ASoftPinIsASpringOfItsStiffnessAndDamping) {
  const auto rod = [&](const std::string& damping) {
    const std::string rope = R"(, "deformables": [{"type": "rope", "from": [0, 3, 0], "to": [1, 3, 0], "segments": 1,
      "mass_per_length": 1, "pins": [{"at": "all", "stiffness": 25, "damping": )";
    return baked(load(kGround, rope + damping + "}]}]", 4));
  };
  const auto sag = [](const KeptFrames& kept, std::size_t frame) { return 3 - kept.points(frame)[0].y; };
  const KeptFrames critical = rod("10");
  EXPECT_NEAR(sag(critical, 40), 9.81 / 25, 1e-3);
  EXPECT_NEAR(sag(critical, 4), 9.81 / 25 * (1 - 3 * std::exp(-2.0)), 5e-3);
  EXPECT_NEAR(critical.frames[40].deformables[0].pin_force.y, -9.81, 0.02);
  EXPECT_NEAR(sag(rod("0"), 6), 9.81 / 25 * (1 - std::cos(3.0)), 0.02);
}

TEST_F(SkinPins, ARopeThatIsPinnedToClothHangsFromItAndLoadsItsPins) {
  for (const double gap : {0.0, 0.03}) {
    const KeptFrames kept =
        baked(load(kGround,
                   R"(, "forces": [{"type": "drag"}], "deformables": [
      {"name": "a", "type": "rope", "from": [0.05, )" +
                       std::to_string(2 - gap) + R"(, 0.02], "to": [0.05, )" + std::to_string(1.5 - gap) +
                       R"(, 0.02], "segments": 5, "mass_per_length": 0.4, "pins": [{"at": "start", "body": "b"}]},
      {"name": "b", "type": "cloth", "size": [1, 1], "resolution": 4, "mass_per_area": 0.3, "position": [0, 2, 0],
       "damping_time": 0.05, "pins": [{"at": "edges"}]}])",
                   4));
    const std::vector<Vec3>& cloth = kept.points(40, 1);
    EXPECT_LT(cloth[12].y, 1.99);
    EXPECT_NEAR(kept.points(40)[0].y, cloth[12].y * 0.8 + cloth[13].y * 0.12 + cloth[18].y * 0.08 - gap, 1e-3);
    EXPECT_NEAR(kept.frames[40].deformables[1].pin_force.y, -9.81 * (0.3 + 0.2), 0.05);
  }
}

TEST_F(SkinPins, ARopeCanBeTiedInsideASoftBodyAndToAnotherRope) {
  const KeptFrames kept = baked(load(kGround, R"(, "deformables": [
    {"name": "a", "type": "rope", "from": [0, 3, 0], "to": [0, 2.5, 0], "segments": 5, "pins": [{"at": "start"}]},
    {"name": "b", "type": "rope", "from": [0, 2.5, 0], "to": [0, 2.09, 0], "segments": 4,
     "pins": [{"at": "start", "body": "a"}, {"at": "end", "body": "c", "release_time": 0.5}]},
    {"name": "c", "type": "soft_body", "shape": {"type": "box", "size": [0.2, 0.2, 0.2]}, "cell_size": 0.1,
     "material": {"density": 100}, "position": [0, 2, 0]}])"));
  EXPECT_NEAR(bounds_of(kept.points(5, 2)).centre().y, 2, 5e-3);
  EXPECT_NEAR(bounds_of(kept.points(10, 2)).centre().y, 2 - 9.81 / 8, 0.02);
}

TEST_F(SkinPins, CheckAdvisesOnPinsThatAreProbablyNotMeant) {
  walk(1);
  EXPECT_EQ(advice_with(imported(), cape(R"("at": "top", "body": "hero")")), "");
  EXPECT_EQ(advice_with(imported(), cape(R"("at": "top")", -1)), "");
  EXPECT_TRUE(says(advice_with(imported(), cape(R"("at": "top")")),
                   R"(pin_left_behind: "cape" is pinned to the world right beside "hero")"));
  EXPECT_TRUE(says(advice_with(imported(), cape(R"("at": "top", "body": "hero")", -1)),
                   R"(pin_far_away: "cape" is pinned to "hero" but starts 0.9 )"));
}

TEST_F(SkinPins, MistakesAreNamedWithTheNearestMatch) {
  const auto refusal_of_pin = [&](const std::string& pin) {
    return refusal_with(ragdoll(""), cape(R"("at": "top", )" + pin));
  };
  EXPECT_TRUE(says(refusal_of_pin(R"("body": "hero", "bone": "spin")"),
                   R"(pins[0].bone: "hero" has no bone named "spin"; did you mean "spine"?)"));
  EXPECT_TRUE(says(refusal_of_pin(R"("body": "herro")"), R"(did you mean "hero"?)"));
  EXPECT_TRUE(says(refusal_of_pin(R"("body": "cape")"), "cannot be pinned to itself"));
  EXPECT_TRUE(says(refusal_with(kGround, cape(R"("at": "top")") + R"(, "springs": [{"a": "cape", "stiffness": 1}])"),
                   "takes only a rigid body"));
  EXPECT_TRUE(says(refusal_of_pin(R"("damping": 1)"), "give it a stiffness"));
  EXPECT_TRUE(says(refusal_of_pin(R"("max_distance": 1, "paint": "red")"), R"("cape" has no vertex colours)"));
  EXPECT_TRUE(
      says(refusal_with(kGround, cape(R"("at": "top", "body": "ground", "bone": "a")")), R"("ground" has no skin)"));
}

}  // namespace
}  // namespace kiln
