// Joints, and the frames that show them, add no energy.
#include "tests/core/rigid/joints/jointed_scene.h"

namespace kiln::testing {
namespace {

// In joules.
double largest_rise(const JointedScene& scene) { return scene.bake().report.largest_energy_rise.value; }

JointedScene draft_with_a_frame_each_step(double duration, double friction = 0.5) {
  JointedScene scene(duration, friction);
  scene.solver.quality = Quality::kDraft;
  scene.timing.fps = {120, 1};
  return scene;
}

TEST(JointEnergy, APendulumOnlyLosesItUnderBackwardEuler) {
  JointedScene scene(0.5);
  scene.solver.integrator = Integrator::kBackwardEuler;
  scene.timing.fps = {100, 1};
  scene.join(JointType::kBall, scene.body("bob", Sphere{0.005}, {0.03, 0, 0}, 1), kWorld, {});
  EXPECT_LT(largest_rise(scene), 1e-6 * kGravity * 0.03);
}

TEST(JointEnergy, BackwardEulerKeepsAHeavyLoadOnLightLinksStable) {
  JointedScene scene = draft_with_a_frame_each_step(1.5);
  scene.solver.integrator = Integrator::kBackwardEuler;
  BodyId last = kWorld;
  for (int i = 0; i < 6; ++i) {
    const BodyId link = scene.bar("link" + std::to_string(i), kUnitX * (0.25 * i), kUnitX * (0.25 * (i + 1)));
    scene.join(JointType::kBall, link, last, kUnitX * (0.25 * i));
    last = link;
  }
  scene.bodies[last].mass = 100;
  EXPECT_LT(largest_rise(scene), 1e-4 * 100 * kGravity * 1.5);
}

// A body that the ground supports is struck by one in flight, at eight moments within a step.
TEST(JointEnergy, ADraftFrameShowsAnImpactInBothBodiesOrInNeither) {
  for (const Integrator integrator : {Integrator::kRk45, Integrator::kEuler}) {
    for (int start = 0; start < 8; ++start) {
      JointedScene scene = draft_with_a_frame_each_step(0.1, 0);
      scene.solver.integrator = integrator;
      scene.add_ground();
      scene.body("heavy", cube_of(0.5), {0, 0.25, 0}, 10);
      scene.bodies[scene.body("puck", Sphere{0.25}, {-0.7 - 0.01 * start, 0.25 + 1e-3, 0}, 10)].velocity = {10, 2, 0};
      EXPECT_LT(largest_rise(scene), 1e-3 * 520) << start;
    }
  }
}

TEST(JointEnergy, ADraftFrameHasTheTrueVelocityWhereRk45TakesOverFromKicks) {
  JointedScene scene = draft_with_a_frame_each_step(1);
  const BodyId bob = scene.body("bob", Sphere{0.005}, {0.03, 0, 0}, 1);
  scene.bodies[bob].velocity = {0, -1, 0};
  scene.join(JointType::kHinge, bob, kWorld, {}, kUnitZ, {{.low = -2.5, .high = 1}});
  const auto outward = [](const BodySample& s, double) { return dot(s.velocity, normalized(s.pose.position)); };
  EXPECT_LT(worst(scene.bake(), "bob", outward), 0.01);
}

// Friction that changes its direction hands the pair to kicks, just as the outer bar whips round.
TEST(JointEnergy, KicksThatStandInForRk45AddNoneToAWhip) {
  JointedScene scene = draft_with_a_frame_each_step(3);
  const BodyId inner = scene.bar("inner", {}, kUnitX * 0.3), outer = scene.bar("outer", kUnitX * 0.3, kUnitX * 0.6);
  scene.bodies[outer].mass = 5;
  scene.join(JointType::kHinge, inner, kWorld, {});
  scene.join(JointType::kHinge, outer, inner, kUnitX * 0.3, kUnitZ, {{.friction = 1e-3}});
  EXPECT_LT(largest_rise(scene), 1e-3 * 5 * kGravity * 0.45);
}

TEST(JointEnergy, AHingedPairThatWhirlsOnIceKeepsItAtDraft) {
  JointedScene scene = draft_with_a_frame_each_step(0.5, 0);
  scene.add_ground();
  const BodyId left = scene.body("left", box_of(0.3, 0.04, 0.04), {-0.15, 0.02, 0}, 1),
               right = scene.body("right", box_of(0.3, 0.04, 0.04), {0.15, 0.02, 0}, 1);
  scene.bodies[right].angular_velocity = {0, 40, 0};
  scene.bodies[right].velocity = {0, 0, -6};
  scene.join(JointType::kHinge, right, left, {0, 0.02, 0}, kUnitY);
  EXPECT_LT(largest_rise(scene), 1e-3 * 24);
}

TEST(JointEnergy, IdleJointsDoNotChangeHowAPendulumSwingsAtDraft) {
  for (const bool touches : {false, true}) {
    const auto end_with = [&](int idle) {
      JointedScene scene = draft_with_a_frame_each_step(1);
      const BodyId slab = scene.body("slab", box_of(8, 0.2, 2), kUnitY * 0.1, 1e6);
      if (touches) scene.add_ground();
      if (!touches) scene.join(JointType::kFixed, slab, kWorld, {});
      scene.join(JointType::kHinge, scene.body("bob", Sphere{0.02}, {0.09, 1.04, 0}, 0.03), slab, kUnitY);
      for (int i = 0; i < idle; ++i) {
        const BodyId body = scene.body("idle" + std::to_string(i), Sphere{0.02}, {1 + 0.1 * i, 0.9, 0}, 0.03);
        scene.join(JointType::kHinge, body, slab, {1 + 0.1 * i, 1, 0});
      }
      return scene.bake().last("bob").pose.position;
    };
    EXPECT_LT(length(end_with(20) - end_with(0)), 1e-6) << touches;
  }
}

TEST(JointEnergy, ALongChainAtDraftKeepsItsEnergyAndFollowsRk45) {
  JointedScene scene = draft_with_a_frame_each_step(0.8);
  BodyId last = kWorld;
  for (int i = 0; i < 12; ++i) {
    const BodyId link = scene.bar("link" + std::to_string(i), kUnitX * (0.25 * i), kUnitX * (0.25 * (i + 1)));
    scene.join(JointType::kBall, link, last, kUnitX * (0.25 * i));
    last = link;
  }
  const Baked kicked = scene.bake();
  scene.solver.integration_tolerance = 1e-11;
  const Baked smooth = scene.bake();
  EXPECT_GT(kicked.report.solves, 0);
  EXPECT_EQ(smooth.report.solves, 0);
  EXPECT_LT(length(kicked.last("link11").pose.position - smooth.last("link11").pose.position), 0.01);
  EXPECT_NEAR(kicked.report.last_energy, kicked.report.first_energy, 0.01 * 12 * kGravity * 1.5);
}

}  // namespace
}  // namespace kiln::testing
