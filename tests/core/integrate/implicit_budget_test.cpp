// Backward Euler has one budget for a whole step, however the step is divided.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/error.h"
#include "core/integrate/scheme.h"
#include "core/rigid/flight/free_motion.h"
#include "tests/core/support/bakes.h"

namespace kiln::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// A ball that is tied to a raft by a spring that is anchored 5 cm off its centre.
TestScene ball_on_a_spring(double radius, double seconds) {
  TestScene scene(seconds);
  scene.solver.integrator = Integrator::kBackwardEuler;
  scene.add("ball", Sphere{radius}, {0, 0.05, 0});
  scene.add("raft", box_of(0.5, 0.1, 0.5), {1, 0, 0});
  scene.add_ground({0, -0.05, 0});
  scene.springs = {{0, 1, {0, 0.1, 0}, {1, 0, 0}, 0.8, 200, 1}};
  return scene;
}

// Whether one such scene can be followed turns on its last bits, so this tries until one cannot.
TEST(ImplicitBudget, AnAbsurdSceneEndsWithAnErrorThatNamesTheBodyAndTheFix) {
  for (const int threads : {1, 2}) {
    int errors = 0;
    for (int nanometres = 1; nanometres <= 24 && errors == 0; ++nanometres) {
      try {
        const Report report = ball_on_a_spring(1e-9 * nanometres, 0.12).bake({.threads = threads}).report;
        EXPECT_LT(report.last_energy, report.first_energy) << nanometres;
      } catch (const RunError& error) {
        EXPECT_THAT(error.what(), AllOf(HasSubstr("\"ball\" is too stiff"), HasSubstr("in frame"),
                                        HasSubstr("extreme size"), HasSubstr("solver.step_rate")));
        ++errors;
      }
    }
    EXPECT_GT(errors, 0);
  }
}

TEST(ImplicitBudget, AHardSceneStillBakes) { EXPECT_NO_THROW(ball_on_a_spring(1e-3, 0.2).bake()); }

TEST(ImplicitBudget, CallsWithinAStepShareIt) {
  const SceneDescription scene = ball_on_a_spring(1e-9, 1).sorted();
  const std::vector<BodyInertia> inertias = body_inertias(scene);
  const FreeMotion free_motion(scene, inertias);
  const std::vector<BodyId> ids{0, 2};  // the ground is between them
  std::vector<int> retries(2);
  std::vector<Motion> start, motions{{scene.bodies[0].pose, {}}, {scene.bodies[2].pose, {}}};
  const auto advance = [&] {
    motions = start;
    free_motion.advance({ids, motions, retries}, 0, 1.0 / 600);
  };
  // On to the first step that has to be halved.
  for (int step = 0; step < 600 && retries[0] == 0; ++step) {
    start = motions;
    advance();
  }
  const int of_one_call = retries[0];
  ASSERT_GT(of_one_call, 0);
  advance();
  EXPECT_EQ(retries[0], 2 * of_one_call);
  retries[0] = kMostImplicitRetries - of_one_call;
  EXPECT_NO_THROW(advance());
  EXPECT_THROW(advance(), StepFailure);
}

}  // namespace
}  // namespace kiln::testing
