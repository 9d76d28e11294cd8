// Springs and forces through a whole bake, on bodies that touch the ground.
#include <gtest/gtest.h>

#include "core/sim/bake.h"
#include "tests/core/forces/free_rig.h"

namespace kiln {
namespace {

constexpr std::array kMainIntegrators{Integrator::kRk45, Integrator::kBackwardEuler};
constexpr double kMass = 2, kWeight = kMass * kGravity;
constexpr Vec3 kStart{0, 0.1, 0};

std::vector<Frame> frames_of(const SceneDescription& scene) {
  struct Recorder : FrameSink {
    std::vector<Frame> frames;
    void begin(const Shot& /*shot*/) override {}
    void add(const Frame& frame) override { frames.push_back(frame); }
    void finish() override {}
  } recorder;
  bake(scene, {.threads = 1}, recorder);
  return recorder.frames;
}

BodySample last_sample(const SceneDescription& scene) { return frames_of(scene).back().bodies[0]; }

SceneDescription block_on_ground(Integrator integrator, double friction, double seconds) {
  FreeRig rig;
  rig.add(Box{{0.3, 0.1, 0.3}}, kMass, kStart).name = "block";
  BodyDescription& ground = rig.add(Plane{}, 0);
  ground.name = "ground";
  ground.type = BodyType::kStatic;
  rig.scene.materials[0].surface = {friction, friction};
  rig.scene.solver.integrator = integrator;
  rig.scene.timing.duration = seconds;
  rig.scene.sleep_enabled = false;
  return rig.scene;
}

// A level spring toward +x, stretched by `stretch`.
SceneDescription sprung_block(Integrator integrator, double friction, double seconds, double stiffness,
                              double stretch) {
  SceneDescription scene = block_on_ground(integrator, friction, seconds);
  scene.springs = {{0, kNone, kStart, kStart + Vec3{2, 0, 0}, 2 - stretch, stiffness, 0}};
  return scene;
}

// Contact acts by kicks, which are of second order, so that is the most that any integrator keeps.
TEST(InContact, IntegratorsConvergeAtTheirOrder) {
  const std::array<std::pair<Integrator, int>, 5> orders{{{Integrator::kRk45, 2},
                                                          {Integrator::kMidpoint, 2},
                                                          {Integrator::kBackwardEuler, 1},
                                                          {Integrator::kSymplecticEuler, 1},
                                                          {Integrator::kEuler, 1}}};
  for (const auto& [integrator, order] : orders) {
    SceneDescription scene = sprung_block(integrator, 0.2, 0.4, 50, 0.5);
    scene.solver.tolerance = 1e-9;
    const double exact = (0.5 - 0.2 * kWeight / 50) * (1 - std::cos(5 * 0.4));
    const auto error_at = [&](double rate) {
      scene.solver.step_rate = rate;
      return std::abs(last_sample(scene).pose.position.x - exact);
    };
    const double coarse = error_at(300), fine = error_at(600);
    EXPECT_NEAR(std::log2(coarse / fine), order, 0.15) << "integrator " << static_cast<int>(integrator);
  }
}

TEST(InContact, NoEnergyIsGained) {
  for (const Integrator integrator : kMainIntegrators) {
    for (const double friction : {0.0, 0.3}) {
      for (const double stiffness : {200.0, 2e4}) {
        SCOPED_TRACE(testing::Message() << static_cast<int>(integrator) << ", " << friction << ", " << stiffness);
        SceneDescription scene = block_on_ground(integrator, friction, 2);
        const Vec3 corner{0.3, 0.15, 0.2}, anchor{1.5, 0, 0.6};  // it turns the block, and presses it down
        scene.springs = {{0, kNone, corner, anchor, length(anchor - corner) - std::sqrt(2 / stiffness), stiffness, 0}};
        const std::vector<Frame> frames = frames_of(scene);
        const auto energy = [](const Frame& f) { return f.metrics.kinetic_energy + f.metrics.potential_energy; };
        double gain = 0;
        for (const Frame& frame : frames) gain = std::max(gain, energy(frame) - energy(frames[0]));
        EXPECT_LT(gain, 1e-4);  // of the spring's 1 J
      }
    }
  }
}

TEST(InContact, FrictionHoldsAStiffSpringOnlyUpToItsBound) {
  const double stiffness = kMass * square(100 * 600), bound = 0.5 * kWeight;
  for (const double pull : {0.9, 1.1, 2.0, 20.0}) {
    const double stretch = pull * bound / stiffness;
    SceneDescription scene = sprung_block(Integrator::kBackwardEuler, 0.5, 0.2, stiffness, stretch);
    scene.solver.tolerance = 1e-8;  // the stretch is a nanometre, which the usual tolerance does not resolve
    const double moved = last_sample(scene).pose.position.x;
    EXPECT_NEAR(stiffness * (stretch - moved) / bound, std::min(pull, 1.0), 0.01) << pull;
  }
}

TEST(InContact, ABlockHeldAgainstASpringDoesNotCreep) {
  for (const Integrator integrator : {Integrator::kRk45, Integrator::kBackwardEuler, Integrator::kMidpoint,
                                      Integrator::kSymplecticEuler, Integrator::kEuler}) {
    for (const double stiffness : {100.0, 1e5}) {
      const SceneDescription scene = sprung_block(integrator, 0.5, 3, stiffness, 0.45 * kWeight / stiffness);
      EXPECT_LT(length(last_sample(scene).pose.position - kStart), 1e-8) << static_cast<int>(integrator);
    }
  }
}

TEST(InContact, ASlidingBlockIsPushedOnlyWithinARegion) {
  SceneDescription scene = block_on_ground(Integrator::kRk45, 0.2, 0.4);
  scene.bodies[0].velocity = {5, 0, 0};
  scene.forces = {{Push{.force = {100, 0, 0}}, {{{1, -1, -1}, {1.004, 1, 1}}}}};
  const BodySample end = last_sample(scene);
  const double work = 100 * 0.004 - 0.2 * kWeight * end.pose.position.x;
  EXPECT_NEAR(kMass * (length_squared(end.velocity) - 25) / 2, work, 1e-4);
}

TEST(InContact, AForceThatStartsOrStrikesWakesASleeper) {
  const double time = 0.5003, slowing = 0.5 * kGravity, left = 1 - time;
  const std::array<std::pair<Effect, double>, 3> travels{{{Push{.force = {kWeight, 0, 0}}, slowing * left * left / 2},
                                                          {Impulse{{2 * kMass, 0, 0}}, 4 / (2 * slowing)},
                                                          {Explosion{kStart - kUnitX, 2, 4, true}, 4 / (2 * slowing)}}};
  for (const auto& [effect, travel] : travels) {
    SceneDescription scene = block_on_ground(Integrator::kRk45, 0.5, 1);
    scene.sleep_enabled = scene.bodies[0].asleep = true;
    scene.forces = {{.effect = effect, .start = time}};
    const std::vector<Frame> frames = frames_of(scene);
    EXPECT_TRUE(frames[12].bodies[0].asleep);
    EXPECT_NEAR(frames.back().bodies[0].pose.position.x, travel, 1e-5) << effect.index();
  }
}

TEST(InContact, ASleeperFallsWhenTheForceThatHoldsItEnds) {
  SceneDescription scene = block_on_ground(Integrator::kRk45, 0.5, 1);
  scene.sleep_enabled = true;
  scene.bodies[0].pose.position.y = 5;
  scene.forces = {{.effect = Push{.force = {0, kWeight, 0}}, .end = 0.7005}};
  const std::vector<Frame> frames = frames_of(scene);
  EXPECT_TRUE(frames[16].bodies[0].asleep);
  EXPECT_NEAR(frames.back().bodies[0].pose.position.y, 5 - kGravity * square(0.2995) / 2, 1e-9);
}

TEST(InContact, DistantForcesLeaveTheBitsAlone) {
  SceneDescription scene = block_on_ground(Integrator::kRk45, 0.3, 1);
  scene.bodies[0].velocity = {2, -1, 0};
  scene.bodies[0].angular_velocity = {1, 2, 3};
  scene.bodies[0].pose.position.y = 0.4;
  const BodySample alone = last_sample(scene);
  scene.forces = {{Push{.force = {9, 9, 9}}, {{splat(50), splat(60)}}, 0.1234, 0.5678},
                  {.effect = Explosion{splat(50), 5, 9}, .start = 0.3456},
                  {.effect = Drag{1, 1}, .start = 7},
                  {Water{.level = -20}}};
  EXPECT_EQ(last_sample(scene), alone);
}

TEST(InContact, ALoadedRaftSinksByTheWeightOfItsCargo) {
  SceneDescription scene = block_on_ground(Integrator::kRk45, 0.5, 10);
  scene.sleep_enabled = true;
  scene.shapes[1] = {{Part{Box{{0.5, 0.1, 0.5}}}}};
  scene.bodies[1] = {.name = "raft", .shape = 1, .pose = {{0, -0.1, 0}}, .mass = 98};
  scene.forces = {{Water{.level = -0.1, .damping = 4}}};
  const BodySample cargo = last_sample(scene);
  EXPECT_NEAR(cargo.pose.position.y, 0.1, 1e-6);  // 100 kg on a square metre draws 0.1 m
  EXPECT_TRUE(cargo.asleep);
}

}  // namespace
}  // namespace kiln
