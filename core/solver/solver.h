// Chooses how to solve a problem. Projected Gauss-Seidel goes first, with the joints solved directly where they make
// up most of it. If that does not converge, more iterations and Newton's method follow, as far as they are worth their
// cost. The problem's size only decides which is tried first.
#pragma once

#include "core/solver/direct/condensed.h"
#include "core/solver/gauss_seidel/gauss_seidel.h"
#include "core/solver/newton/link_pass.h"
#include "core/solver/problem_traits.h"

namespace kiln {

// Holds scratch memory only: a result never depends on an earlier call.
class Solver {
 public:
  SolveResult solve(Problem& problem, const SolveOptions& options, SolverMemory& memory);

 private:
  struct Attempt;

  void iterate(Attempt& attempt);
  void iterate_further(Attempt& attempt, int iterations);
  void iterate_in_rounds(Attempt& attempt, double negligible);

  // These return whether the problem is now solved.
  bool escalate(Attempt& attempt, SolverMemory& memory);
  bool persist(Attempt& attempt);
  bool try_newton(Attempt& attempt, SolverMemory& memory, double most_cost);

  GaussSeidel gauss_seidel_;
  CondensedSolver condensed_;
  NewtonSolver newton_;
  LinkPass link_pass_;
};

}  // namespace kiln
