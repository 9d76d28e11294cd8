// Each type of joint against a closed form.
#include "tests/core/rigid/joints/jointed_scene.h"

namespace kiln::testing {
namespace {

// A ball that circles at 1 m from the origin, 0.6 m out.
JointedScene conical_pendulum(JointType type, double rate) {
  JointedScene scene(3);
  const BodyId bob = scene.body("bob", Sphere{0.1}, {0.6, -0.8, 0}, 2);
  scene.bodies[bob].velocity = {0, 0, -0.6 * rate};
  scene.join(type, bob, kWorld, scene.bodies[bob].pose.position);
  return scene;
}

double distance_from_circle(const Baked& baked, double rate) {
  return worst(baked, "bob", [&](const BodySample& bob, double t) {
    return length(bob.pose.position - Vec3{0.6 * std::cos(rate * t), -0.8, -0.6 * std::sin(rate * t)});
  });
}

TEST(JointTypes, ARodAndATautRopeSwingABallInACircle) {
  const double rate = std::sqrt(kGravity / 0.8);
  for (const JointType type : {JointType::kDistance, JointType::kRope}) {
    JointedScene scene = conical_pendulum(type, rate);
    scene.joints[0].freedoms = {{.low = type == JointType::kRope ? -kInfinity : 1, .high = 1}};
    const Baked baked = scene.bake();
    EXPECT_LT(distance_from_circle(baked, rate), 1e-8);
    EXPECT_NEAR(length(baked.frames.back().joints[0].force), 2 * kGravity / 0.8, 1e-6);
  }
}

TEST(JointTypes, ABallJointSwingsABallInACircle) {
  const double rate = std::sqrt(kGravity / 0.8);
  JointedScene scene = conical_pendulum(JointType::kBall, rate);
  scene.joints[0].anchor = {};
  scene.bodies[0].angular_velocity = {0, rate, 0};
  EXPECT_LT(distance_from_circle(scene.bake(), rate), 1e-8);
}

TEST(JointTypes, ASlackRopeLetsABallFallUntilItIsTaut) {
  JointedScene scene(2);
  scene.join(JointType::kRope, scene.body("bob", Sphere{0.1}, {0, 1, 0}, 2), kWorld, {0, 1, 0}, kUnitY, {{.high = 2}});
  const auto error = [](const BodySample& bob, double t) {
    return bob.pose.position.y - std::max(-2.0, 1 - kGravity * t * t / 2);
  };
  EXPECT_LT(worst(scene.bake(), "bob", error), 1e-5);
}

TEST(JointTypes, AHingedDoorSwingsWithThePeriodOfItsInertia) {
  JointedScene scene(4);
  const BodyId door = scene.body("door", box_of(0.1, 1, 2), {0, -0.5, 0.3}, 20);
  const double rate = std::sqrt(kGravity * 0.5 / (0.25 + 1.01 / 12)), swing = 1e-4;
  scene.bodies[door].angular_velocity = {0, 0, swing * rate};
  scene.bodies[door].velocity = {0.5 * swing * rate, 0, 0};
  scene.join(JointType::kHinge, door, kWorld, {});
  const auto error = [&](const BodySample& s, double t) { return angle_about(kUnitZ, s) / swing - std::sin(rate * t); };
  EXPECT_LT(worst(scene.bake(), "door", error), 1e-6);
}

TEST(JointTypes, ASliderRunsDownItsSlopeWithoutTurning) {
  JointedScene scene(2);
  const Vec3 axis{0.8, -0.6, 0};
  scene.join(JointType::kSlider, scene.body("bead", box_of(1, 2, 3), {}, 5), kWorld, {0.3, 0.2, 0.5}, axis);
  const auto error = [&](const BodySample& s, double t) {
    return length(s.pose.position - axis * (0.3 * kGravity * t * t)) + angle_between(s.pose.rotation, {});
  };
  EXPECT_LT(worst(scene.bake(), "bead", error), 1e-9);
}

TEST(JointTypes, AUniversalJointTurnsItsShaftAsCardanFound) {
  JointedScene scene(2);
  const double bend = 0.5, rate = 4;
  const Vec3 out{std::cos(bend), std::sin(bend), 0};
  const BodyId input = scene.rotor("input", -kUnitX), output = scene.rotor("output", out);
  scene.join(JointType::kHinge, input, kWorld, -kUnitX, kUnitX, {driven_at(rate)});
  scene.join(JointType::kHinge, output, kWorld, out, out);
  scene.join(JointType::kUniversal, input, output, {}, kUnitY).second_axis = kUnitZ;
  const auto error = [&](const BodySample& s, double t) {
    return t == 0 ? 0 : dot(s.angular_velocity, out) - rate * out.x / (1 - square(out.y * std::cos(rate * t)));
  };
  EXPECT_LT(worst(scene.bake(), "output", error), 1e-7);
}

TEST(JointTypes, WeldedHalvesTumbleLikeTheWhole) {
  JointedScene scene(3);
  const Vec3 spin{1, 4, 0.5};
  for (const double x : {-0.5, 0.5}) {
    const BodyId half = scene.body(x < 0 ? "left" : "right", box_of(1, 0.7, 0.2), {x, 0, 0}, 1);
    scene.bodies[half].angular_velocity = spin;
    scene.bodies[half].velocity = cross(spin, {x, 0, 0});
  }
  scene.bodies[scene.body("whole", box_of(2, 0.7, 0.2), {0, 0, 9}, 2)].angular_velocity = spin;
  scene.join(JointType::kFixed, 0, 1, {0, 0.3, 0});
  const Baked baked = scene.bake();
  EXPECT_LT(angle_between(baked.last("left").pose.rotation, baked.last("whole").pose.rotation), 1e-7);
}

TEST(JointTypes, AConeHoldsALimbAtItsRim) {
  for (const Vec3& down : {kUnitY, kUnitZ}) {
    JointedScene scene(3);
    scene.gravity = down * kGravity;
    JointDescription& joint =
        scene.join(JointType::kConeTwist, scene.bar("limb", {}, kUnitX), kWorld, {}, kUnitX, {{.damping = 0.01}});
    joint.second_axis = kUnitY;
    joint.cone_y = 0.3;
    joint.cone_z = 0.7;
    const Vec3 axis = cross(kUnitX, down);
    const Baked baked = scene.bake();
    EXPECT_NEAR(angle_about(axis, baked.last("limb")), down == kUnitY ? 0.7 : 0.3, 1e-5);
  }
}

TEST(JointTypes, ATwistStopsAtItsLimit) {
  JointedScene scene(1);
  scene.join(JointType::kConeTwist, scene.rotor("head", {}, {0, -2, 0}), kWorld, {}, kUnitY,
             {{}, {.low = -0.4, .high = 0.1}});
  EXPECT_NEAR(angle_about(kUnitY, scene.bake().last("head")), -0.4, 1e-5);
}

TEST(JointTypes, ASixAxisJointMakesAScrewAboutAnyAxis) {
  for (int axis = 0; axis < 3; ++axis) {
    JointedScene scene(2);
    std::vector<Freedom> freedoms(6, {.low = 0, .high = 0});
    freedoms[axis] = driven_at(0.5);
    freedoms[3 + axis] = driven_at(7);
    scene.join(JointType::kSixAxis, scene.body("screw", box_of(1, 2, 3), {}, 5), kWorld, {}, kUnitX, freedoms)
        .second_axis = kUnitY;
    const Vec3 along = kIdentity.column(axis);
    const auto error = [&](const BodySample& s, double t) {
      return length(s.pose.position - along * (0.5 * t)) + angle_between(s.pose.rotation, about_axis(along, 7 * t));
    };
    EXPECT_LT(worst(scene.bake(), "screw", error), 1e-9) << axis;
  }
}

void mesh_gears(JointedScene& scene, BodyId a, BodyId b, double ratio) {
  JointDescription& gear = scene.join(JointType::kGear, a, b, scene.bodies[a].pose.position);
  gear.anchor_b = scene.bodies[b].pose.position;
  gear.second_axis = kUnitZ;
  gear.ratio = ratio;
}

TEST(JointTypes, GearsShareATorqueByTheirRatio) {
  for (const Vec3& place : {kUnitX, kUnitZ}) {  // side by side, and on one axle
    JointedScene scene(4);
    const BodyId pinion = scene.rotor("pinion"), wheel = scene.rotor("wheel", place);
    scene.join(JointType::kHinge, pinion, kWorld, {}, kUnitZ, {driven_at(1e3, 5)});
    scene.join(JointType::kHinge, wheel, kWorld, place);
    mesh_gears(scene, pinion, wheel, -2);
    const auto error = [](const BodySample& s, double t) {
      return angle_between(s.pose.rotation, about_axis(kUnitZ, -5 / 1.25 * t * t / 4));
    };
    EXPECT_LT(worst(scene.bake(), "wheel", error), 1e-8);
  }
}

// With equal moments, a = 3 b in the housing, and no angular momentum gained, the housing turns back at 4/3 of b's
// speed.
TEST(JointTypes, GearsOnOneShaftTurnAgainstTheirHousing) {
  JointedScene scene(1);
  const Vec3 spin = kUnitZ * 2;
  const BodyId housing = scene.rotor("housing", {}, spin), a = scene.rotor("a", -kUnitZ, spin);
  const BodyId b = scene.rotor("b", kUnitZ, spin);
  scene.gravity = {};
  scene.join(JointType::kHinge, a, housing, -kUnitZ);
  scene.join(JointType::kHinge, b, housing, kUnitZ, kUnitZ, {driven_at(3, 20)});
  mesh_gears(scene, a, b, 3);
  const Baked baked = scene.bake();
  EXPECT_NEAR(baked.last("housing").angular_velocity.z, 2 - 4, 1e-4);
  EXPECT_NEAR(baked.last("a").angular_velocity.z, 2 - 4 + 9, 1e-4);
  EXPECT_NEAR(baked.last("b").angular_velocity.z, 2 - 4 + 3, 1e-4);
}

TEST(JointTypes, GearsOnOneShaftRideAKeyedHousing) {
  JointedScene scene(1);
  const Quat turn = about_axis(normalized(Vec3{1, 1, 2}), 2);
  const BodyId a = scene.rotor("a", -kUnitZ), b = scene.rotor("b", kUnitZ);
  BodyDescription& housing = scene.add("housing", Sphere{0.1}, {});
  housing.type = BodyType::kKinematic;
  housing.keys = {{0, {}}, {1, {{}, turn}}};
  scene.join(JointType::kHinge, a, 2, -kUnitZ);
  scene.join(JointType::kHinge, b, 2, kUnitZ, kUnitZ, {driven_at(0.5)});
  mesh_gears(scene, a, b, 3);
  EXPECT_LT(angle_between(scene.bake().last("a").pose.rotation, turn * about_axis(kUnitZ, 1.5)), 1e-4);
}

// All of its axles meet at one point. The cage turns at the mean of the side gears' speeds.
TEST(JointTypes, ADifferentialDrivesOneSideWhenTheOtherIsHeld) {
  JointedScene scene(0.4);
  const BodyId cage = scene.rotor("cage"), pinion = scene.rotor("pinion", kUnitX);
  scene.join(JointType::kHinge, cage, kWorld, {}, kUnitZ, {driven_at(2)});
  scene.join(JointType::kHinge, pinion, cage, {}, kUnitX);
  for (const double side : {-1, 1}) {
    const BodyId wheel = scene.rotor(side < 0 ? "held" : "free", kUnitZ * side);
    scene.join(JointType::kHinge, wheel, kWorld, {}, kUnitZ, {side < 0 ? driven_at(0) : Freedom{}});
    JointDescription& gear = scene.join(JointType::kGear, pinion, wheel, {}, kUnitX);
    gear.second_axis = kUnitZ;
    gear.ratio = 2 * side;
  }
  EXPECT_NEAR(scene.bake().last("free").angular_velocity.z, 4, 1e-4);
}

TEST(JointTypes, APlanetRollsRoundItsSun) {
  JointedScene scene(2);
  const BodyId arm = scene.bar("arm", {}, kUnitX), planet = scene.rotor("planet", kUnitX);
  scene.add_fixed("sun", Sphere{0.1}, {});
  scene.join(JointType::kHinge, arm, kWorld, {}, kUnitZ, {driven_at(2)});
  scene.join(JointType::kHinge, planet, arm, kUnitX);
  mesh_gears(scene, planet, 2, -3);
  EXPECT_NEAR(scene.bake().last("planet").angular_velocity.z, 2 * (1 + 3), 1e-8);
}

}  // namespace
}  // namespace kiln::testing
