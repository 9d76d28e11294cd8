// Chooses between sweeps and Newton for a problem.
#pragma once

#include "core/solver/link_pass.h"
#include "core/solver/sweeps.h"

namespace kiln {

// What recent steps learnt about an island.
struct SolverMemory {
  // Newton's failures and luxuries, in solves' worth of sweeps. Each solve pays off one, and Newton waits meanwhile.
  int newton_debt = 0;
  int newton_failures = 0;
};

struct SolveOptions {
  double tolerance = 0;
  int max_sweeps = 0;
  bool nearly_still = false;  // coming to rest, where an exact answer is both within reach and worth much work
};

struct SolveResult {
  Residual residual;
  int sweeps = 0;
  int newton_iterations = 0;
};

// Holds scratch memory only: a result never depends on an earlier call.
class Solver {
 public:
  SolveResult solve(Problem& problem, const SolveOptions& options, SolverMemory& memory);

 private:
  Sweeper sweeper_;
  NewtonSolver newton_;
  LinkPass link_pass_;
};

}  // namespace kiln
