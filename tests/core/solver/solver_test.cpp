// Both solvers on random problems, judged by the conditions of contact alone.
#include "core/solver/solver.h"

#include <gtest/gtest.h>

#include "tests/core/support/specimens.h"

namespace kiln::testing {
namespace {

// A column of bodies that fall on each other and slip a little, each on four points.
void fill_column(Problem& problem, std::uint64_t seed, std::uint32_t nodes, double friction, double top_mass = 1) {
  RandomStream random(seed);
  problem.speed = 1;
  problem.resize_points(4 * static_cast<std::size_t>(nodes));
  double scale_below = 0;
  for (std::uint32_t n = 0; n < nodes; ++n) {
    const double scale = 1 / std::sqrt(n + 1 == nodes ? top_mass : random.between(0.5, 2));
    problem.free_velocities.push_back({(any_point(random) * 0.4 - kUnitY) / scale, any_point(random) * (0.1 / scale)});
    problem.nodes.push_back({kIdentity * scale, kUnitY * n});
    problem.groups.push_back({n == 0 ? kNone : n - 1, n, 4 * n, 4, scale_below, scale});
    for (std::uint32_t k = 0; k < 4; ++k) {
      const Vec3 corner{k % 2 == 0 ? 1.0 : -1.0, 0, k < 2 ? 1.0 : -1.0};
      problem.points[4 * n + k] = {kUnitY, corner + kUnitY / 2, corner - kUnitY / 2, {}, {}, friction};
    }
    scale_below = scale;
  }
}

void expect_solved(Problem& problem, double tolerance) {
  problem.expand_contacts();
  std::vector<NodeVelocity> velocities = problem.free_velocities;
  for (const Group& group : problem.groups) {
    for (const Block& block : problem.blocks.subspan(group.first, group.count)) {
      apply_impulse(group, block, block.impulse, velocities);
      const Vec3 u = block_velocity(group, block, problem.velocities) + block.bias;
      const Vec3 slip = reject(u, kUnitX), drag = reject(block.impulse, kUnitX);
      const double bound = block.friction * block.impulse.x, slack = tolerance * (1 + block.impulse.x);
      EXPECT_GE(block.impulse.x, 0);
      EXPECT_GT(u.x, -tolerance);
      EXPECT_LT(std::min(u.x, block.impulse.x), tolerance);
      EXPECT_LT(length(drag), bound + slack);
      EXPECT_LT(dot(drag, slip) + bound * length(slip), slack) << "friction takes all the energy that it can";
    }
  }
  for (std::size_t n = 0; n < velocities.size(); ++n) {
    EXPECT_LT(length(velocities[n].linear - problem.velocities[n].linear), 100 * tolerance);
  }
}

TEST(Solver, SweepsAndNewtonMeetTheConeAndAgree) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const double friction = seed % 3 == 0 ? 0 : seed % 3 == 1 ? 0.1 : 0.9;
    Problem swept, newtoned;
    fill_column(swept, seed, 4, friction), fill_column(newtoned, seed, 4, friction);
    Sweeper sweeper;
    sweeper.begin(swept);
    EXPECT_LT(sweeper.run(swept, 20000, 1e-10).value, 1e-9);
    NewtonSolver newton;
    newtoned.velocities = newtoned.free_velocities;
    newtoned.expand_contacts();
    newton.prepare(newtoned);
    EXPECT_LT(newton.solve(newtoned, 200, 1e-8, kInfinity).residual.value, 1e-8);
    newtoned.condense_contacts();
    expect_solved(swept, 1e-6), expect_solved(newtoned, 1e-6);
    // Where points slide, how they share the load is open, and moves the answer a little.
    for (int n = 0; n < 4; ++n) {
      EXPECT_LT(length(swept.velocities[n].linear - newtoned.velocities[n].linear), friction == 0.1 ? 0.02 : 1e-6);
    }
  }
}

TEST(Solver, TurnsToNewtonForALoadThatSweepsCannotHold) {
  Problem problem;
  fill_column(problem, 1, 5, 2, 1e4);
  SolverMemory memory;
  const SolveResult result = Solver().solve(problem, {.tolerance = 1e-6, .max_sweeps = 24}, memory);
  EXPECT_GT(result.newton_iterations, 0);
  EXPECT_LT(result.residual.value, 1e-6);
  expect_solved(problem, 1e-4);
}

}  // namespace
}  // namespace kiln::testing
