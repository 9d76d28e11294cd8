// Limits, motors, friction and springs against closed forms.
#include "tests/core/rigid/joints/jointed_scene.h"

namespace kiln::testing {
namespace {

// A body of unit mass and moment, on a hinge or a slider along z. Any integrator but RK45 takes the contact solver's
// way, whose error falls only with the step.
class OneFreedom : public ::testing::TestWithParam<std::tuple<JointType, Integrator>> {
 protected:
  static JointType type() { return std::get<0>(GetParam()); }
  static Integrator integrator() { return std::get<1>(GetParam()); }
  static double tolerance(double smooth, double stepped) {
    return integrator() == Integrator::kRk45 ? smooth : stepped;
  }

  static double error(const Freedom& freedom, double speed, const std::function<double(double)>& truth,
                      double seconds = 2) {
    JointedScene scene(seconds);
    scene.solver.integrator = integrator();
    const bool turns = type() == JointType::kHinge;
    BodyDescription& body = scene.bodies[scene.rotor("body")];
    (turns ? body.angular_velocity : body.velocity) = kUnitZ * speed;
    scene.join(type(), 0, kWorld, {}, kUnitZ, {freedom});
    return worst(scene.bake(), "body", [&](const BodySample& s, double t) {
      return turns ? angle_between(s.pose.rotation, about_axis(kUnitZ, truth(t))) : s.pose.position.z - truth(t);
    });
  }
};

TEST_P(OneFreedom, StopsDeadAtEitherLimit) {
  const Freedom limited{.low = -0.77, .high = 7.9};
  EXPECT_LT(error(limited, 5, [](double t) { return std::min(5 * t, 7.9); }), 1e-5);
  EXPECT_LT(error(limited, -1, [](double t) { return std::max(-t, -0.77); }), 1e-5);
}

TEST_P(OneFreedom, FrictionBrakesEvenlyAndThenHolds) {
  const auto truth = [](double t) { return 3 * std::min(t, 3 / 2.3) - 2.3 * square(std::min(t, 3 / 2.3)) / 2; };
  EXPECT_LT(error({.friction = 2.3}, 3, truth), tolerance(1e-5, 1e-4));
}

TEST_P(OneFreedom, FrictionHoldsAWeakerMotor) {
  Freedom stuck = driven_at(1, 0.9);
  stuck.friction = 1;
  EXPECT_LT(error(stuck, 0, [](double) { return 0; }), 1e-6);
}

TEST_P(OneFreedom, AMotorRunsUpAtItsForceLimit) {
  const auto truth = [](double t) { return t < 4 / 3.1 ? 3.1 * t * t / 2 : 4 * t - 8 / 3.1; };
  EXPECT_LT(error(driven_at(4, 3.1), 0, truth), 1e-4);
}

TEST_P(OneFreedom, AMotorFollowsKeyedSpeeds) {
  const Freedom ramp{.motor = MotorDescription{.keys = {{0, 0}, {1, -6}}}};
  EXPECT_LT(error(ramp, 0, [](double t) { return t < 1 ? -3 * t * t : 3 - 6 * t; }), tolerance(1e-9, 1e-4));
}

TEST_P(OneFreedom, AMotorFollowsKeyedTargets) {
  MotorDescription motor{.has_target = true, .keys = {{0.2345, 0}, {1.2345, 9}}};
  const auto part = [](double t) { return std::clamp(t - 0.2345, 0.0, 1.0); };
  EXPECT_LT(error({.motor = motor}, 0, [&](double t) { return 9 * part(t); }), tolerance(1e-9, 1e-5));
  motor.eased = true;
  motor.force_limit = 60;  // it needs 54
  const auto eased = [&](double t) { return 9 * square(part(t)) * (3 - 2 * part(t)); };
  EXPECT_LT(error({.motor = motor}, 0, eased), tolerance(1e-8, 1e-4));
}

TEST_P(OneFreedom, AWeakMotorComesToRestAtItsTarget) {
  JointedScene scene(5);
  scene.solver.integrator = integrator();
  const MotorDescription motor{.has_target = true, .keys = {{0, 1.5}}, .force_limit = 1};
  scene.join(type(), scene.rotor("body"), kWorld, {}, kUnitZ, {{.motor = motor}});
  const Baked baked = scene.bake();
  const auto place = [](const BodySample& s, double) { return s.pose.position.z + angle_about(kUnitZ, s); };
  EXPECT_NEAR(place(baked.last("body"), 0), 1.5, 1e-6);
  EXPECT_LT(worst(baked, "body", place), 1.5 + 1e-6);
}

TEST_P(OneFreedom, ASpringAndDashpotRingDown) {
  const double rate = std::sqrt(40 - 0.25);
  const auto truth = [&](double t) {
    return 0.5 - 0.5 * std::exp(-t / 2) * (std::cos(rate * t) + std::sin(rate * t) / (2 * rate));
  };
  EXPECT_LT(error({.stiffness = 40, .damping = 1, .rest = 0.5}, 0, truth), tolerance(1e-9, 1e-3));
}

TEST_P(OneFreedom, IsStableAtAnyStiffnessOrDamping) {
  for (const double huge : {1e6, 1e8, 1e11, 1e15}) {
    EXPECT_LT(error(
                  {.stiffness = huge}, 1, [](double) { return 0; }, 0.4),
              1.5 / std::sqrt(huge) + 1e-9)
        << huge;
    EXPECT_LT(error(
                  {.damping = huge}, 1, [](double) { return 0; }, 0.4),
              1e-3)
        << huge;
  }
}

INSTANTIATE_TEST_SUITE_P(Joints, OneFreedom,
                         ::testing::Combine(::testing::Values(JointType::kHinge, JointType::kSlider),
                                            ::testing::Values(Integrator::kRk45, Integrator::kMidpoint)));

TEST(BallJoint, ItsSpringIsTheSameAboutEveryAxis) {
  JointedScene scene(2);
  const Vec3 axis = Vec3{1, 2, -2} / 3;
  scene.join(JointType::kBall, scene.rotor("head", {}, axis * 6), kWorld, {}, kUnitY, {{.stiffness = 9}});
  const auto error = [&](const BodySample& s, double t) {
    return angle_between(s.pose.rotation, about_axis(axis, 2 * std::sin(3 * t)));
  };
  EXPECT_LT(worst(scene.bake(), "head", error), 1e-8);
}

TEST(BallJoint, ItsFrictionBrakesTheSameAboutEveryAxis) {
  for (const Integrator integrator : {Integrator::kRk45, Integrator::kMidpoint}) {
    for (const JointType type : {JointType::kBall, JointType::kConeTwist}) {
      for (const Vec3& axis : {kUnitX, normalized(Vec3{1, 1, 0}), normalized(Vec3{1, -2, 3})}) {
        JointedScene scene(1);
        scene.solver.integrator = integrator;
        scene.join(type, scene.rotor("ball", {}, axis * 1.5), kWorld, {}, kUnitZ, {{.friction = 2}});
        const auto error = [&](const BodySample& s, double t) {
          return length(s.angular_velocity - axis * std::max(0.0, 1.5 - 2 * t));
        };
        EXPECT_LT(worst(scene.bake(), "ball", error), 1e-6);
      }
    }
  }
}

// A level arm's weight has a torque of kGravity / 2, about an axis that is none of the joint's.
TEST(BallJoint, ItsFrictionHoldsTheSameLoadAboutEveryAxis) {
  for (const Integrator integrator : {Integrator::kRk45, Integrator::kMidpoint}) {
    for (const double share : {0.98, 1.02}) {
      JointedScene scene(0.2);
      scene.solver.integrator = integrator;
      const BodyId arm = scene.rotor("arm", normalized(Vec3{1, 0, 1}) * 0.5);
      scene.join(JointType::kBall, arm, kWorld, {}, kUnitZ, {{.friction = share * kGravity / 2}});
      const double gain = std::max(0.0, 1 - share) * kGravity / 2 / 1.25;
      EXPECT_NEAR(length(scene.bake().last("arm").angular_velocity), gain * 0.2, 1e-4) << share;
    }
  }
}

TEST(DistanceJoint, AWinchLiftsItsLoad) {
  JointedScene scene(2);
  scene.join(JointType::kDistance, scene.body("load", cube_of(1), {0, -3, 0}, 10), kWorld, {0, -3, 0}, kUnitY,
             {driven_at(-1)});
  const Baked baked = scene.bake();
  EXPECT_NEAR(baked.last("load").pose.position.y, -1, 1e-9);
  EXPECT_NEAR(baked.frames.back().joints[0].force.y, 10 * kGravity, 1e-6);
}

}  // namespace
}  // namespace kiln::testing
