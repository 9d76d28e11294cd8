// Cones, triggers, gravity factors and steady kinematic bodies, as a scene gives them.
#include "core/geometry/mass_properties.h"
#include "tests/io/gltf/gltf_files.h"
#include "tests/io/physics/baked_file.h"

namespace kiln {
namespace {

class BodyKinds : public testing::Test {
 protected:
  BakedFile baked(const std::string& bodies, double duration, const std::string& more = "") const {
    folder.write("scene.json", R"({"kiln": 1, "bodies": [)" + bodies + "]" + more + "}");
    return BakedFile(folder / "scene.json", duration);
  }

  const std::string ground = R"({"name": "ground", "type": "static", "shape": {"type": "plane"}},)";
  ScratchFolder folder;
};

TEST_F(BodyKinds, AConeHasItsTextbookMassAndInertia) {
  const BakedFile shot = baked(R"({"name": "cone", "shape": {"type": "cone", "radius": 0.3, "height": 0.8}})", 0);
  const MassProperties cone = mass_properties(shot.loaded.scene.shapes[0]);
  EXPECT_NEAR(cone.volume, kPi * 0.09 * 0.8 / 3, 1e-14);
  EXPECT_TRUE(is_near(cone.centre, {0, -0.2, 0}, 1e-14));
  EXPECT_NEAR(cone.inertia.y.y / cone.volume, 0.3 * 0.09, 1e-14);
  EXPECT_NEAR(cone.inertia.x.x / cone.volume, 0.15 * 0.09 + 3 * 0.64 / 80, 1e-14);
}

TEST_F(BodyKinds, AConeOnItsSideRollsRoundItsTip) {
  // It lies along x, with its tip at the origin and a half angle whose tangent is 3/4.
  const BakedFile shot = baked(ground + R"({"name": "cone", "shape": {"type": "cone", "radius": 0.3, "height": 0.4},
    "position": [0.16, 0.12, 0], "rotation": {"axis": [0, 0, 1], "degrees": 126.86989764584402},
    "angular_velocity": [1, 0, 0], "velocity": [0, 0, 0.18], "material": {"friction": 1}})",
                               4);
  for (const Frame& frame : shot.frames)
    ASSERT_TRUE(is_near(to_parent(frame.bodies[0].pose, {0, 0.2, 0}), {}, 1e-3)) << frame.when.frame;
  EXPECT_NEAR(length(shot.last("cone").velocity), 0.18, 2e-3);
  EXPECT_LT(shot.last("cone").pose.position.x, -0.15);
}

TEST_F(BodyKinds, TaperedShapesThatAreDroppedComeToLieOnTheGround) {
  const BakedFile shot = baked(ground + R"(
    {"name": "bucket", "shape": {"type": "cone", "radius": 0.1, "top_radius": 0.15, "height": 0.2}, "position": [0, 0.3, 0]},
    {"name": "club", "shape": {"type": "capsule", "radius": 0.1, "top_radius": 0.04, "length": 0.5},
     "position": [2, 0.4, 0], "rotation": {"axis": [0, 0, 1], "degrees": 70}})",
                               3);
  EXPECT_TRUE(is_near(shot.last("bucket").pose.position, {0, 0.1, 0}, 1e-5));
  EXPECT_NEAR(shot.last("club").pose.position.y, 0.07, 1e-5);
  EXPECT_TRUE(shot.last("bucket").asleep);
}

TEST_F(BodyKinds, AGravityFactorScalesTheFall) {
  const BakedFile shot = baked(R"(
    {"name": "balloon", "shape": {"type": "sphere", "radius": 0.2}, "gravity_factor": -0.5},
    {"name": "still", "shape": {"type": "sphere", "radius": 0.2}, "position": [1, 0, 0], "gravity_factor": 0})",
                               2);
  EXPECT_TRUE(is_near(shot.last("balloon").pose.position, {0, 9.81, 0}));
  EXPECT_TRUE(is_near(shot.last("still").pose.position, {1, 0, 0}, 1e-12));
}

TEST_F(BodyKinds, ATriggerTellsWhenEvenABulletPassesAndChangesNothing) {
  const std::string bullet =
      R"({"name": "bullet", "shape": {"type": "sphere", "radius": 0.01}, "velocity": [400, 0, 0]})";
  const std::string gate = R"(, {"name": "gate", "trigger": true, "position": [50, 0, 0],
    "shape": {"type": "box", "size": [0.1, 4, 4]}})";
  const BakedFile shot = baked(bullet + gate, 0.4);
  const std::vector<Event> enters = shot.events(EventKind::kEnter), exits = shot.events(EventKind::kExit);
  ASSERT_EQ(enters.size(), 1);
  ASSERT_EQ(exits.size(), 1);
  EXPECT_EQ(std::pair(enters[0].a, enters[0].b), std::pair(shot.id("bullet"), shot.id("gate")));
  EXPECT_NEAR(enters[0].time, 49.94 / 400, 1e-6);
  EXPECT_NEAR(exits[0].time, 50.06 / 400, 1e-6);
  EXPECT_TRUE(is_near(shot.last("bullet").pose.position, baked(bullet, 0.4).last("bullet").pose.position, 1e-9));
  EXPECT_TRUE(shot.loaded.scene.shapes[shot.body("gate").display].parts.empty());
}

TEST_F(BodyKinds, ATriggerSensesOnlyItsGroups) {
  const BakedFile shot = baked(R"(
    {"name": "a", "shape": {"type": "sphere", "radius": 0.1}, "groups": "player"},
    {"name": "b", "shape": {"type": "sphere", "radius": 0.1}, "position": [1, 0, 0]},
    {"name": "pit", "trigger": true, "collides_with": "player", "position": [0, -3, 0],
     "shape": {"type": "box", "size": [4, 1, 4]}})",
                               1);
  ASSERT_EQ(shot.events(EventKind::kEnter).size(), 1);
  EXPECT_EQ(shot.events(EventKind::kEnter)[0].a, shot.id("a"));
}

TEST_F(BodyKinds, AKinematicBodyKeepsItsVelocities) {
  const BakedFile shot = baked(R"({"name": "fan", "type": "kinematic", "shape": {"type": "box", "size": [1, 0.1, 0.1]},
    "velocity": [0.5, 0, 0], "angular_velocity": [0, 40, 0]})",
                               3);
  EXPECT_TRUE(is_near(shot.last("fan").pose.position, {1.5, 0, 0}, 1e-12));
  EXPECT_LT(angle_between(shot.last("fan").pose.rotation, about_axis(kUnitY, 120)), 1e-10);
  EXPECT_TRUE(says(refusal_of([&] {
                     baked(R"({"type": "kinematic", "shape": {"type": "sphere", "radius": 1}, "velocity": [1, 0, 0],
                       "keys": [{"time": 0}]})",
                           1);
                   }),
                   "remove its velocity"));
}

TEST_F(BodyKinds, CubesThatTouchAtTheirJointsSwingWithNoLoadButTheirOwn) {
  const auto cube = [](const std::string& name, const std::string& more) {
    return R"({"name": ")" + name + R"(", "shape": {"type": "box", "size": [0.5, 0.5, 0.5]}, )" + more + "}";
  };
  for (const char* type : {R"("ball")", R"("hinge", "axis": [1, 0, 0])"}) {
    const std::string joint = std::string(R"({"collide": true, "type": )") + type;
    const BakedFile shot =
        baked(cube("a", R"("type": "static")") + "," + cube("b", R"("position": [0, -0.5, 0], "mass": 1)") + "," +
                  cube("c", R"("position": [0, -1, 0], "mass": 1)"),
              3,
              R"(, "joints": [)" + joint + R"(, "a": "b", "b": "a", "anchor": [0.25, -0.25, -0.25]},)" + joint +
                  R"(, "a": "c", "b": "b", "anchor": [-0.25, -0.75, 0.25]}])");
    const auto energy = [](const Frame& frame) {
      return frame.metrics.kinetic_energy + frame.metrics.potential_energy;
    };
    for (const Frame& frame : shot.frames) ASSERT_LT(energy(frame), energy(shot.frames[0]) + 1e-3) << type;
    // While they still fall, the joint bears less than their weight.
    for (int frame = 0; frame < 4; ++frame) EXPECT_LT(length(shot.frames[frame].joints[0].force), 2 * 9.81) << type;
  }
}

}  // namespace
}  // namespace kiln
