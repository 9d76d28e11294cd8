// Loops, redundant joints, chains, joints in contact, and breaking.
#include "tests/core/rigid/joints/jointed_scene.h"

namespace kiln::testing {
namespace {

constexpr double kCrankRate = 2 * kPi * 4.1, kHundredTurns = 100 / 4.1;

Vec3 crank_pin(double time) { return Vec3{std::cos(kCrankRate * time), std::sin(kCrankRate * time), 0} * 0.3; }

// A crank at the origin and a rod from its pin to `end`, all turned by `tilt`. Returns the rod.
BodyId add_crank(JointedScene& scene, const Vec3& end, const Quat& tilt) {
  const Vec3 pin = rotate(tilt, crank_pin(0)), axis = rotate(tilt, kUnitZ);
  const BodyId crank = scene.bar("crank", {}, pin), rod = scene.bar("rod", pin, rotate(tilt, end));
  scene.join(JointType::kHinge, crank, kWorld, {}, axis, {driven_at(kCrankRate)});
  scene.join(JointType::kHinge, rod, crank, pin, axis);
  return rod;
}

TEST(Loops, ASliderCrankFollowsItsFormulaForAHundredTurns) {
  JointedScene scene(kHundredTurns);
  const Vec3 start{1.3, 0, 0};
  const BodyId rod = add_crank(scene, start, {}), piston = scene.body("piston", cube_of(0.1), start, 3);
  scene.join(JointType::kHinge, piston, rod, start);
  scene.join(JointType::kSlider, piston, kWorld, start, kUnitX);
  const auto error = [](const BodySample& s, double t) {
    return length(s.pose.position - kUnitX * (crank_pin(t).x + std::sqrt(1 - square(crank_pin(t).y))));
  };
  EXPECT_LT(worst(scene.bake(), "piston", error), 1e-6);
}

TEST(Loops, ATiltedFourBarFollowsItsFormulaForAHundredTurns) {
  const Vec3 post{1, 0, 0};
  const auto knee = [&](double t) {  // 0.9 from the pin and 0.7 from the post
    const Vec3 line = post - crank_pin(t), unit = normalized(line);
    const double along = (0.81 - 0.49 + length_squared(line)) / (2 * length(line));
    return crank_pin(t) + unit * along + cross(kUnitZ, unit) * std::sqrt(0.81 - along * along);
  };
  const Quat tilt = about_axis(normalized(Vec3{1, 2, 3}), 0.8);
  JointedScene scene(kHundredTurns);
  const BodyId rod = add_crank(scene, knee(0), tilt),
               rocker = scene.bar("rocker", rotate(tilt, post), rotate(tilt, knee(0)));
  scene.join(JointType::kHinge, rocker, rod, rotate(tilt, knee(0)), rotate(tilt, kUnitZ));
  scene.join(JointType::kHinge, rocker, kWorld, rotate(tilt, post), rotate(tilt, kUnitZ));
  const auto error = [&](const BodySample& s, double t) {
    return length(s.pose.position - rotate(tilt, (post + knee(t)) / 2));
  };
  EXPECT_LT(worst(scene.bake(), "rocker", error), 1e-6);
}

TEST(Loops, TwoHingesShareADoorsWeight) {
  JointedScene scene(2);
  const BodyId door = scene.body("door", box_of(1, 2, 0.05), {0.5, 0, 0}, 20);
  scene.bodies[door].angular_velocity = {0, 2, 0};
  scene.bodies[door].velocity = {0, 0, -1};
  for (const double y : {-0.8, 0.8}) scene.join(JointType::kHinge, door, kWorld, {0, y, 0}, kUnitY);
  const Baked baked = scene.bake();
  EXPECT_LT(angle_between(baked.last("door").pose.rotation, about_axis(kUnitY, 4)), 1e-8);
  for (const JointLoad& load : baked.frames.back().joints) EXPECT_NEAR(load.force.y, 10 * kGravity, 1e-3);
}

// Links of 1 kg and 0.25 m along x, each joined to the one before. Returns the last.
BodyId add_chain(JointedScene& scene, JointType type, int links, BodyId first, const Vec3& start) {
  BodyId last = first;
  for (int i = 0; i < links; ++i) {
    const Vec3 anchor = start + kUnitX * (0.25 * i);
    const BodyId link = scene.body("link" + std::to_string(i), box_of(0.25, 0.06, 0.06), anchor + kUnitX * 0.125, 1);
    scene.join(type, link, last, anchor);
    last = link;
  }
  return last;
}

double widest_gap(const Baked& baked, int links) {
  double widest = 0;
  for (int i = 1; i < links; ++i) {
    const auto near = baked.track("link" + std::to_string(i - 1)), far = baked.track("link" + std::to_string(i));
    for (std::size_t f = 0; f < near.size(); ++f) {
      widest =
          std::max(widest, length(to_parent(near[f].pose, kUnitX * 0.125) - to_parent(far[f].pose, kUnitX * -0.125)));
    }
  }
  return widest;
}

TEST(Chains, AWeldedBeamDoesNotSag) {
  for (const Integrator integrator : {Integrator::kRk45, Integrator::kBackwardEuler}) {
    JointedScene scene(1);
    scene.solver.integrator = integrator;
    scene.bodies[add_chain(scene, JointType::kFixed, 20, kWorld, {})].mass = 1000;
    const Baked baked = scene.bake();
    EXPECT_LT(baked.drift(), 1e-6);
    EXPECT_NEAR(baked.frames.back().joints[0].torque.z / kGravity, 1000 * 4.875 + 19 * 2.375, 0.01);
  }
}

TEST(Chains, LightLinksSwingATonneWithoutStretchOrLoss) {
  JointedScene scene(1.5);
  scene.bodies[add_chain(scene, JointType::kBall, 8, kWorld, {})].mass = 1000;
  const Baked baked = scene.bake();
  EXPECT_LT(widest_gap(baked, 8), 1e-9);
  EXPECT_LT(baked.last("link7").pose.position.x, -1.5);
  EXPECT_NEAR(baked.energy(baked.frames.size() - 1), baked.energy(0), 1e-3);
}

TEST(Chains, ASmoothlyKeyedHookAcceleratesItsLoad) {
  JointedScene scene(0.4);
  BodyDescription& hook = scene.add("hook", Sphere{0.1}, {});
  hook.type = BodyType::kKinematic;
  hook.keys = {{0, {}}, {2, {{0, 4, 0}}}};
  hook.interpolation = KeyInterpolation::kSmooth;
  scene.join(JointType::kBall, scene.body("load", cube_of(0.5), -kUnitY, 3), 0, {});
  const Baked baked = scene.bake();
  EXPECT_NEAR(baked.last("load").pose.position.y, baked.last("hook").pose.position.y - 1, 1e-10);
  // A frame shows the load in the step that it begins.
  EXPECT_NEAR(baked.frames.back().joints[0].force.y, 3 * (kGravity + 6 - 6 * (0.4 + 1 / 600.0)), 1e-5);
}

TEST(JointsInContact, ADraggedChainPullsWithItsFriction) {
  JointedScene scene(2, 0.5);
  scene.add_ground();
  const Vec3 start{0, 0.03, 0};
  const BodyId tug = scene.body("tug", Sphere{0.01}, start, 1);
  scene.join(JointType::kSlider, tug, kWorld, start, kUnitX, {driven_at(-1)});
  add_chain(scene, JointType::kBall, 10, tug, start);
  const Baked baked = scene.bake();
  EXPECT_LT(widest_gap(baked, 10), 1e-6);
  EXPECT_NEAR(baked.last("link9").pose.position.x, 2.375 - 2, 1e-4);
  const Vec3 pull = baked.frames.back().joints[1].force;
  EXPECT_NEAR(-pull.x, 0.5 * (10 * kGravity - pull.y), 0.01);
}

TEST(JointsInContact, ACartRollsDownASlopeWithTheInertiaOfItsWheels) {
  JointedScene scene(2, 0.8);
  const double slope = 0.2;
  scene.gravity = Vec3{std::sin(slope), -std::cos(slope), 0} * kGravity;
  scene.add_ground();
  const BodyId cart = scene.body("cart", box_of(1.5, 0.1, 0.8), {0, 0.3, 0}, 40);
  for (int i = 0; i < 4; ++i) {
    const Vec3 hub{i % 2 == 0 ? -0.6 : 0.6, 0.3, i < 2 ? -0.5 : 0.5};
    scene.join(JointType::kHinge,
               scene.body("wheel" + std::to_string(i), Cylinder{0.3, 0.04}, hub, 5, about_axis_degrees(kUnitX, 90)),
               cart, hub);
  }
  const double rate = scene.gravity.x * 60 / (60 + 20 / 2.0);
  const auto error = [&](const BodySample& s, double t) {
    return length(s.pose.position - Vec3{rate * t * t / 2, 0.3, 0});
  };
  EXPECT_LT(worst(scene.bake(), "cart", error), 1e-3);
}

class Breaking : public ::testing::TestWithParam<double> {
 protected:
  // A sign of 10 kg, welded to the world 2 m from its centre.
  static JointedScene sign() {
    JointedScene scene(0.6);
    scene.solver.step_rate = GetParam();
    scene.join(JointType::kFixed, scene.body("sign", cube_of(1), {2, 0, 0}, 10), kWorld, {});
    return scene;
  }

  static void expect_threshold(JointedScene scene, double JointDescription::*limit, double load) {
    for (const double share : {0.98, 1.02}) {
      scene.joints[0].*limit = load * share;
      const Baked baked = scene.bake();
      EXPECT_EQ(baked.events(EventKind::kBreak).size(), share < 1 ? 1 : 0) << share;
      EXPECT_EQ(baked.frames.back().joints[0].broken, share < 1);
      EXPECT_EQ(baked.drift() > 1e-4, share < 1) << baked.drift();
    }
  }
};

TEST_P(Breaking, ASteadyLoadBreaksAJointAtItsForceOrTorque) {
  expect_threshold(sign(), &JointDescription::break_force, 10 * kGravity);
  expect_threshold(sign(), &JointDescription::break_torque, 20 * kGravity);
}

TEST_P(Breaking, AnImpactCountsAsItsImpulseOverTenMilliseconds) {
  JointedScene scene = sign();
  scene.gravity = {};
  scene.forces.push_back({.effect = Impulse{.linear = {0, 0, 30}}, .start = 0.1234});
  expect_threshold(scene, &JointDescription::break_force, 30 / 0.01);
  expect_threshold(scene, &JointDescription::break_torque, 60 / 0.01);
}

INSTANTIATE_TEST_SUITE_P(AtStepRates, Breaking, ::testing::Values(50, 120, 600, 2400));

// At 25 degrees, a friction over 0.47 drives the slider harder into the floor than the floor can push it out.
TEST(Assembly, ASliderThatFrictionLocksStopsDeadOnABouncyFloor) {
  for (const Quality quality : {Quality::kDraft, Quality::kFilm}) {
    for (const double friction : {0.2, 0.7}) {
      JointedScene scene(0.4, friction, 0.5);
      scene.gravity = {};
      scene.solver.quality = quality;
      scene.add_ground();
      const Vec3 axis = rotate(about_axis_degrees(kUnitZ, -25), kUnitX);
      const BodyId ball = scene.body("ball", Sphere{0.1}, kUnitY * 0.3, 1);
      scene.bodies[ball].velocity = axis * 4;
      scene.join(JointType::kSlider, ball, kWorld, kUnitY * 0.3, axis, {Freedom{}});
      EXPECT_NEAR(dot(scene.bake().last("ball").velocity, axis), friction < 0.47 ? -2 : 0, 1e-3) << friction;
    }
  }
}

}  // namespace
}  // namespace kiln::testing
