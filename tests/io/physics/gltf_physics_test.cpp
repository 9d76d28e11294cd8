#include "core/rigid/inertia.h"
#include "core/scene/characters.h"
#include "tests/io/gltf/gltf_files.h"
#include "tests/io/physics/baked_file.h"

namespace kiln {
namespace {

// Node 0 is scenery, and shape 0 a cube of 1 m.
class GltfPhysics : public GltfReading {
 protected:
  static constexpr const char* kRigid = "KHR_physics_rigid_bodies";

  GltfPhysics() {
    document["extensionsRequired"] = {kRigid, "KHR_implicit_shapes"};
    shape({{"type", "box"}});
  }

  static int append(Json& list, const Json& item) {
    list.push_back(item);
    return static_cast<int>(list.size()) - 1;
  }

  int shape(const Json& given) { return append(document["extensions"]["KHR_implicit_shapes"]["shapes"], given); }
  int shared(const char* list, const char* json) {
    return append(document["extensions"][kRigid][list], Json::parse(json));
  }

  int add_node(const std::string& name, const Vec3& at, const char* physics, int parent = -1) {
    const int index =
        add("nodes",
            {{"name", name}, {"translation", {at.x, at.y, at.z}}, {"extensions", {{kRigid, Json::parse(physics)}}}});
    append(parent < 0 ? document["scenes"][0]["nodes"] : document["nodes"][parent]["children"], index);
    return index;
  }

  Json& physics_of(int index) { return document["nodes"][index]["extensions"][kRigid]; }

  void add_floor(const char* collider = R"({"collider": {"geometry": {"shape": 0}}})") {
    document["nodes"][add_node("floor", {0, -0.5, 0}, collider)]["scale"] = {40, 1, 40};
  }

  // From a fixed frame at the origin to a new cube of 2 kg there, which it returns.
  int add_jointed(const char* joint) {
    const int body = add_node("body", {}, R"({"motion": {"mass": 2}, "collider": {"geometry": {"shape": 0}}})");
    physics_of(add_node("joint", {}, "{}"))["joint"] = {{"connectedNode", body},
                                                        {"joint", shared("physicsJoints", joint)}};
    return body;
  }

  BakedFile baked(double duration, const std::string& scene = "") const {
    read();
    folder.write("scene.json", scene);
    return BakedFile(folder / (scene.empty() ? "model.gltf" : "scene.json"), duration);
  }
};

TEST_F(GltfPhysics, ABoxSlidesAsFarAsItsCombinedFrictionSays) {
  shared("physicsMaterials", R"({"staticFriction": 0.2, "dynamicFriction": 0.2, "frictionCombine": "average"})");
  shared("physicsMaterials", R"({"staticFriction": 0.6, "dynamicFriction": 0.6, "frictionCombine": "maximum"})");
  add_floor(R"({"collider": {"geometry": {"shape": 0}, "physicsMaterial": 0}})");
  const int box = add_node("box", {0, 0.5, 0}, R"({"motion": {"linearVelocity": [0, 0, 3]},
    "collider": {"geometry": {"shape": 0}, "physicsMaterial": 1}})");
  document["nodes"][box]["rotation"] = {0, std::sqrt(0.5), 0, std::sqrt(0.5)};  // the velocity is in the node's frame
  const BakedFile shot = baked(2);
  EXPECT_TRUE(is_near(shot.last("box").pose.position, {9 / (2 * 0.4 * 9.81), 0.5, 0}, 1e-4));
  EXPECT_THAT(shot.loaded.warnings, testing::IsEmpty());
}

TEST_F(GltfPhysics, AMaterialThatMultipliesDoesSoWithItself) {
  shared("physicsMaterials", R"({"restitution": 0.5, "restitutionCombine": "multiply"})");
  add_floor(R"({"collider": {"geometry": {"shape": 0}, "physicsMaterial": 0}})");
  EXPECT_EQ(baked(0).loaded.scene.material_pairs.at(0).surface.restitution, 0.25);
}

TEST_F(GltfPhysics, SceneryIsShownAndNothingTouchesIt) {
  document["nodes"][0]["rotation"] = {-std::sqrt(0.5), 0, 0, std::sqrt(0.5)};
  add_node("box", {0.2, 1, -0.2}, R"({"motion": {}, "collider": {"geometry": {"shape": 0}}})");
  const BakedFile shot = baked(1);
  EXPECT_NEAR(shot.last("box").pose.position.y, 1 - 9.81 / 2, 1e-9);
  EXPECT_EQ(shot.loaded.scene.shapes[shot.body("sail").display].parts.size(), 1);
  EXPECT_TRUE(shot.loaded.scene.shapes[shot.body("box").display].parts.empty());
}

TEST_F(GltfPhysics, CollidersAddUpToTheBodysMassAtTheirScaledPlaces) {
  const int body = add_node("body", {}, R"({"motion": {}})");
  document["nodes"][body]["scale"] = {2, 1, 1};
  add_node("left", {-1, 0, 0}, R"({"collider": {"geometry": {"shape": 0}}})", body);
  add_node("right", {3, 0, 0}, R"({"collider": {"geometry": {"shape": 0}}})", body);
  const BakedFile shot = baked(0);
  const BodyInertia inertia = body_inertias(shot.loaded.scene)[shot.id("body")];
  EXPECT_NEAR(inertia.mass, 4000, 1e-9);
  EXPECT_TRUE(is_near(inertia.frame.position, {2, 0, 0}));
  EXPECT_NEAR(inertia.moments.y, 4000 * (5.0 / 12 + 16), 1e-7);
}

TEST_F(GltfPhysics, EachColliderOfABodyKeepsItsOwnFilter) {
  shared("collisionFilters", R"({"collisionSystems": ["ground"]})");
  shared("collisionFilters", R"({"collisionSystems": ["ghost"], "notCollideWithSystems": ["ground"]})");
  add_floor(R"({"collider": {"geometry": {"shape": 0}, "collisionFilter": 0}})");
  const int body = add_node("body", {0, 1, 0}, R"({"motion": {"mass": 6}})");
  add_node("head", {0, 1, 0}, R"({"collider": {"geometry": {"shape": 0}}})", body);
  add_node("foot", {}, R"({"collider": {"geometry": {"shape": 0}, "collisionFilter": 1}})", body);
  const BakedFile shot = baked(2);
  EXPECT_TRUE(is_near(shot.last("body").pose.position, {0, -0.5, 0}, 1e-4));
  EXPECT_TRUE(is_near(shot.last("body/foot").pose.position, {0, -0.5, 0}, 1e-4));
  EXPECT_EQ(*shot.body("body").mass + *shot.body("body/foot").mass, 6);
}

TEST_F(GltfPhysics, AMeshColliderMayBeInNoScene) {
  const int points = accessor<float>("VEC3", {-1, 0, -1, 1, 0, -1, 0, 0, 1, 0, -1, 0, 0, -1, 0, 0, -1, 0});
  const int mesh = add("meshes", {{"primitives",
                                   {{{"attributes", {{"POSITION", points}}},
                                     {"indices", accessor<std::uint8_t>("SCALAR", {0, 2, 1, 0, 1, 3})}}}}});
  const int source = add("nodes", {{"mesh", mesh}, {"translation", {0, 50, 0}}});
  physics_of(add_node("rock", {}, "{}"))["collider"]["geometry"] = {{"node", source}, {"convexHull", true}};
  add_node("box", {0, 1, -0.3}, R"({"motion": {}, "collider": {"geometry": {"shape": 0}}})");
  const BakedFile shot = baked(1);
  EXPECT_NEAR(shot.last("box").pose.position.y, 0.5, 1e-5);
  EXPECT_THAT(shot.loaded.warnings, testing::IsEmpty());
}

TEST_F(GltfPhysics, InfiniteMassAndInertiaHoldTheirAxes) {
  add_floor();
  add_node("wheel", {5, 3, 0}, R"({"motion": {"mass": 0, "inertiaDiagonal": [0, 0, 1], "angularVelocity": [0, 0, 2]},
    "collider": {"geometry": {"shape": 0}}})");
  const int box = add_node("box", {0, 2, 0},
                           R"({"motion": {"inertiaDiagonal": [0, 0, 0]}, "collider": {"geometry": {"shape": 0}}})");
  const Quat tilt = about_axis(kUnitZ, 0.3);
  document["nodes"][box]["rotation"] = {tilt.x, tilt.y, tilt.z, tilt.w};
  const BakedFile shot = baked(2);
  EXPECT_TRUE(is_near(shot.last("wheel").pose.position, {5, 3, 0}));
  EXPECT_TRUE(is_near(shot.last("wheel").angular_velocity, {0, 0, 2}));
  EXPECT_LT(angle_between(shot.last("box").pose.rotation, tilt), 1e-5);
  EXPECT_NEAR(shot.last("box").pose.position.y, (std::sin(0.3) + std::cos(0.3)) / 2, 1e-4);
}

TEST_F(GltfPhysics, ADriveForEachKilogramNearsItsSpeedAtItsOwnRate) {
  add_jointed(R"({"limits": [{"linearAxes": [0, 1, 2], "max": 0}, {"angularAxes": [0, 1], "min": 0, "max": 0}],
    "drives": [{"type": "angular", "mode": "acceleration", "axis": 2, "velocityTarget": 3, "damping": 2}]})");
  const BakedFile shot = baked(1);
  EXPECT_EQ(shot.loaded.scene.joints.at(0).type, JointType::kHinge);
  EXPECT_TRUE(is_near(shot.last("body").angular_velocity, {0, 0, 3 * (1 - std::exp(-2))}, 1e-4));
}

TEST_F(GltfPhysics, ADriveThatIsTooWeakGivesWay) {
  add_jointed(R"({"limits": [{"linearAxes": [0, 2], "max": 0}, {"angularAxes": [0, 1, 2], "max": 0}],
    "drives": [{"type": "linear", "mode": "force", "axis": 1, "positionTarget": 1, "stiffness": 1e4, "maxForce": 12}]})");
  const BakedFile shot = baked(1);
  EXPECT_EQ(shot.loaded.scene.joints.at(0).type, JointType::kSlider);
  EXPECT_TRUE(is_near(shot.last("body").pose.position, {0, (6 - 9.81) / 2, 0}, 1e-5));
}

TEST_F(GltfPhysics, ASoftLimitSagsByTheLoadOverItsStiffness) {
  add_jointed(R"({"limits": [{"linearAxes": [1], "min": -0.5, "max": 0.5, "stiffness": 200, "damping": 30}]})");
  EXPECT_NEAR(baked(4).last("body").pose.position.y, -0.5 - 2 * 9.81 / 200, 1e-3);
}

TEST_F(GltfPhysics, ALimitOnAllAxesIsADistance) {
  const int body = add_jointed(R"({"limits": [{"linearAxes": [0, 1, 2], "max": 1.5}]})");
  physics_of(body)["motion"]["linearVelocity"] = {2, 0, 1};
  double farthest = 0;
  const BakedFile shot = baked(2);
  for (const Frame& frame : shot.frames)
    farthest = std::max(farthest, length(frame.bodies[shot.id("body")].pose.position));
  EXPECT_NEAR(farthest, 1.5, 1e-5);
}

TEST_F(GltfPhysics, AJointWhoseSecondEndIsTheWorldMeasuresTheWorldAgainstItsBody) {
  const int fixed = add_node("fixed", {}, "{}");
  const int joint = shared("physicsJoints", R"({"limits": [{"linearAxes": [0, 2], "max": 0},
    {"linearAxes": [1], "min": -9, "max": 0.25}, {"angularAxes": [0, 1, 2], "max": 0}]})");
  physics_of(add_node("body", {}, R"({"motion": {}})"))["joint"] = {{"connectedNode", fixed}, {"joint", joint}};
  EXPECT_TRUE(is_near(baked(1).last("body").pose.position, {0, -0.25, 0}, 1e-5));
}

TEST_F(GltfPhysics, AJointThatIsOpenShowsAsPlacedAndThenCloses) {
  const int body = add_jointed(R"({"limits": [{"linearAxes": [0, 1, 2], "max": 0}]})");
  document["nodes"][body]["translation"] = {0.4, 0, 0};
  const BakedFile shot = baked(0.2);
  EXPECT_TRUE(is_near(shot.first("body").pose.position, {0.4, 0, 0}, 0));
  EXPECT_TRUE(is_near(shot.last("body").pose.position, {}));
  EXPECT_TRUE(says(shot.loaded.warnings.at(0), R"(model.gltf, joint "joint": it starts outside its limits)"));
}

TEST_F(GltfPhysics, ABodyCarriesItsTrigger) {
  const int cart = add_node("cart", {}, R"({"motion": {"gravityFactor": 0, "linearVelocity": [1, 0, 0]},
    "collider": {"geometry": {"shape": 0}}})");
  add_node("nose", {1, 5, 0}, R"({"trigger": {"geometry": {"shape": 0}}})", cart);
  add_node("post", {3, 5, 0}, R"({"motion": {"gravityFactor": 0}, "collider": {"geometry": {"shape": 0}}})");
  const BakedFile shot = baked(2);
  const std::vector<Event> enters = shot.events(EventKind::kEnter);
  ASSERT_EQ(enters.size(), 1);
  EXPECT_EQ(std::pair(enters[0].a, enters[0].b), std::pair(shot.id("post"), shot.id("cart/nose")));
  EXPECT_NEAR(enters[0].time, 1, 1e-4);
  EXPECT_TRUE(is_near(shot.last("cart").pose.position, {2, 0, 0}));
}

TEST_F(GltfPhysics, ASkinFollowsTheBodiesThatItsBonesAreIn) {
  const int bone = add_node("bone", {}, "{}", add_node("body", {}, R"({"motion": {}})"));
  node()["skin"] = add("skins", {{"joints", {bone}}});
  primitive()["attributes"]["JOINTS_0"] = accessor<std::uint8_t>("VEC4", std::vector<std::uint8_t>(12));
  primitive()["attributes"]["WEIGHTS_0"] = accessor<float>("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0});
  const BakedFile shot = baked(0);
  ASSERT_EQ(shot.loaded.scene.bodies.size(), 1);
  EXPECT_EQ(shot.loaded.scene.characters->items.at(0).bones.at(0).body, shot.id("body"));
}

TEST_F(GltfPhysics, ASceneIncludesAFileInItsOwnUnitAndAxesAndAddsToIt) {
  const int body = add_jointed(R"({"limits": [{"linearAxes": [0, 2], "max": 0}, {"angularAxes": [0, 1, 2], "max": 0}],
    "drives": [{"type": "linear", "mode": "force", "axis": 1, "positionTarget": 0.5, "stiffness": 400, "damping": 60}]})");
  physics_of(body)["motion"]["linearVelocity"] = {0, 1, 0};
  const BakedFile shot = baked(4, R"({"kiln": 1, "units": "cm", "up": "z",
    "include": {"file": "model.gltf", "name": "rig", "position": [0, 700, 0]},
    "bodies": [{"name": "load", "mass": 3, "shape": {"type": "box", "size": [20, 20, 20]}, "position": [0, 700, 60]}]})");
  EXPECT_NEAR(shot.body("rig/body").velocity.z, 100, 1e-9);
  EXPECT_TRUE(is_near(shot.last("rig/body").pose.position, {0, 700, 50 - 100 * 5 * 9.81 / 400}, 0.1));
}

TEST_F(GltfPhysics, RulesOverruleTheFile) {
  add_floor();
  const int box = add_node("box", {0, 0.5, 0}, R"({"motion": {"mass": 2}, "collider": {"geometry": {"shape": 0}}})");
  document["nodes"][box]["mesh"] = 0;
  const BakedFile shot = baked(0, R"({"kiln": 1, "bodies": [{"import": "model.gltf", "physics": true,
    "rules": [{"match": "box", "mass": 50, "material": "ice"}, {"match": "sail", "skip": true}]}]})");
  EXPECT_EQ(shot.body("box").mass, 50);
  EXPECT_EQ(shot.loaded.scene.materials[shot.body("box").material].name, "ice");
  EXPECT_EQ(shot.id("sail"), kNone);
}

TEST_F(GltfPhysics, FaultsAreNamedOnlyWhereThePhysicsIsAskedFor) {
  EXPECT_TRUE(says(refusal_of([&] { baked(0, R"({"kiln": 1, "include": "model.gltf"})"); }),
                   "model.gltf has neither UsdPhysics nor KHR_physics_rigid_bodies"));
  const int box = add_node("box", {}, R"({"collider": {"geometry": {"shape": 7}}})");
  EXPECT_TRUE(
      says(refusal_of([&] { baked(0); }), "nodes[1].extensions.KHR_physics_rigid_bodies.collider.geometry.shape"));
  EXPECT_THAT(baked(0, R"({"kiln": 1, "bodies": [{"import": "model.gltf", "physics": false}]})").loaded.warnings,
              testing::IsEmpty());
  physics_of(box)["collider"]["geometry"]["shape"] = shape({{"type", "torus"}});
  EXPECT_TRUE(says(baked(0).loaded.warnings.at(0), R"(model.gltf: node "box": its shape is left out)"));
}

}  // namespace
}  // namespace kiln
