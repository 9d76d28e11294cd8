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

TEST(Solver, GaussSeidelAndNewtonMeetTheConeAndAgree) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const double friction = seed % 3 == 0 ? 0 : seed % 3 == 1 ? 0.1 : 0.9;
    Problem by_gauss_seidel, by_newton;
    fill_column(by_gauss_seidel, seed, 4, friction);
    fill_column(by_newton, seed, 4, friction);
    GaussSeidel gauss_seidel;
    gauss_seidel.begin(by_gauss_seidel);
    EXPECT_LT(gauss_seidel.run(by_gauss_seidel, 20000, 1e-10).value, 1e-9);
    NewtonSolver newton;
    by_newton.velocities = by_newton.free_velocities;
    by_newton.expand_contacts();
    newton.prepare(by_newton);
    EXPECT_LT(newton.solve(by_newton, 200, 1e-8, kInfinity).residual.value, 1e-8);
    by_newton.condense_contacts();
    expect_solved(by_gauss_seidel, 1e-6);
    expect_solved(by_newton, 1e-6);
    // Where points slide, how they share the load is open, and moves the answer a little.
    for (int n = 0; n < 4; ++n) {
      EXPECT_LT(length(by_gauss_seidel.velocities[n].linear - by_newton.velocities[n].linear),
                friction == 0.1 ? 0.02 : 1e-6);
    }
  }
}

// A float's range ends near 1e38, which the squares of these impulses would pass without their units.
TEST(Solver, FloatsFindTheAnswerOfDoublesAtAnyMass) {
  for (const double root_mass : {1.0, 0x1p40, 0x1p-40}) {
    Problem in_doubles, in_floats;
    fill_column(in_doubles, 3, 20, 0);
    fill_column(in_floats, 3, 20, 0);
    for (NodeVelocity& free : in_floats.free_velocities) free = {free.linear * root_mass, free.angular * root_mass};
    for (Node& node : in_floats.nodes) node.to_spin = node.to_spin * (1 / root_mass);
    for (Group& group : in_floats.groups) {
      group.scale_a /= root_mass;
      group.scale_b /= root_mass;
    }
    GaussSeidel gauss_seidel;
    gauss_seidel.begin(in_doubles);
    ASSERT_LT(gauss_seidel.run(in_doubles, 50000, 1e-10).value, 1e-9);
    gauss_seidel.begin(in_floats, LaneUnits{root_mass, 1});
    EXPECT_LT(gauss_seidel.run(in_floats, 50000, 1e-5).value, 1e-5);
    for (int n = 0; n < 20; ++n)
      EXPECT_LT(length(in_doubles.velocities[n].linear - in_floats.velocities[n].linear / root_mass), 2e-3) << n;
  }
}

TEST(Solver, TurnsToNewtonForALoadThatGaussSeidelCannotHold) {
  Problem problem;
  fill_column(problem, 1, 5, 2, 1e4);
  SolverMemory memory;
  const SolveResult result = Solver().solve(problem, {.tolerance = 1e-6, .max_iterations = 24}, memory);
  EXPECT_GT(result.newton_iterations, 0);
  EXPECT_LT(result.residual.value, 1e-6);
  expect_solved(problem, 1e-4);
}

// Stands all six bodies of a column on the ground instead, and ties each to the one before. The links are blocks 24 on.
void fill_chain(Problem& problem, std::uint64_t seed, double friction, const LinkBounds& bounds, int copies = 1) {
  fill_column(problem, seed, 6, friction, 100);
  for (Group& group : problem.groups) {
    group.a = kNone;
    group.scale_a = 0;
  }
  problem.resize_blocks(24 + 5 * static_cast<std::size_t>(copies));
  RandomStream random(seed);
  const auto turns = [](const Vec3& arm) { return Mat3{cross(arm, kUnitX), cross(arm, kUnitY), cross(arm, kUnitZ)}; };
  for (std::uint32_t n = 1, block = 24; n < 6; ++n) {
    const double before = problem.groups[n - 1].scale_b, scale = problem.groups[n].scale_b;
    const Vec3 arm = kUnitX * 1.5 + any_point(random) * 0.2;
    for (int copy = 0; copy < copies; ++copy, ++block) {
      problem.groups.push_back({.a = n - 1,
                                .b = n,
                                .first = block,
                                .count = 1,
                                .scale_a = before,
                                .scale_b = scale,
                                .kind = GroupKind::kLink,
                                .direct = true,
                                .link = bounds});
      problem.blocks[block] = {kIdentity, turns(arm) * before, turns(arm - kUnitX * 3) * scale};
    }
  }
}

constexpr LinkBounds kUnbreakable{-kInfinity, kInfinity, kInfinity};

TEST(CondensedSolver, AgreesWithGaussSeidelOverEveryRow) {
  for (int seed = 0; seed < 9; ++seed) {
    SCOPED_TRACE(seed);
    // Pivots, ropes, and dry friction. The last two are first guessed to hold, which is wrong for some.
    const LinkBounds bounds = std::array{kUnbreakable, LinkBounds{0, kInfinity}, LinkBounds{-0.02, 0.02}}[seed % 3];
    Problem by_gauss_seidel, condensed;
    for (Problem* problem : {&by_gauss_seidel, &condensed}) {
      fill_chain(*problem, seed, 0, bounds);
      for (Block& block : problem->blocks.subspan(24)) block.impulse.x = 0.01;
    }
    GaussSeidel gauss_seidel;
    gauss_seidel.begin(by_gauss_seidel);
    ASSERT_LT(gauss_seidel.run(by_gauss_seidel, 20000, 1e-11).value, 1e-10);
    const CondensedResult failed{{kInfinity}};
    ASSERT_LT(CondensedSolver().solve(condensed, 2000, 1e-9).value_or(failed).residual.value, 1e-9);
    for (int n = 0; n < 6; ++n) {
      EXPECT_LT(length(by_gauss_seidel.velocities[n].linear - condensed.velocities[n].linear), 1e-6);
      EXPECT_LT(length(by_gauss_seidel.velocities[n].angular - condensed.velocities[n].angular), 1e-6);
    }
  }
}

TEST(CondensedSolver, MeetsTheConeAndSharesALoadBetweenRedundantLinks) {
  Problem problem;
  fill_chain(problem, 3, 0.4, kUnbreakable, 2);
  ASSERT_TRUE(CondensedSolver().solve(problem, 5000, 1e-9).has_value());
  for (const Group& group : problem.groups) {
    for (const Block& block : problem.blocks.subspan(group.first, group.count)) {
      const Vec3 u = block_velocity(group, block, problem.velocities) + block.bias;
      const Vec3 slip = reject(u, kUnitX), drag = reject(block.impulse, kUnitX);
      if (group.direct) {
        EXPECT_LT(length(u), 1e-8);
        EXPECT_LT(length(block.impulse - problem.blocks[group.first ^ 1].impulse), 1e-5);
      } else {
        EXPECT_LT(std::abs(std::min(u.x, block.impulse.x)), 1e-6);
        EXPECT_LT(std::abs(dot(drag, slip) + 0.4 * block.impulse.x * length(slip)), 1e-5);
      }
    }
  }
}

TEST(CondensedSolver, LeavesALinkThatGivesWayToTheOtherSolvers) {
  Problem problem;
  fill_chain(problem, 1, 0.4, {-1e-3, 1e-3, 1e-3});
  EXPECT_FALSE(CondensedSolver().solve(problem, 200, 1e-6).has_value());
  for (const Block& block : problem.blocks) EXPECT_EQ(block.impulse, Vec3{});
}

}  // namespace
}  // namespace kiln::testing
