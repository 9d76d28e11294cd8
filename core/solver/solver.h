// Chooses how to solve a problem. Projected Gauss-Seidel goes first, with the joints solved directly where they make
// up most of it. If that does not converge, more iterations and Newton's method follow, as far as they are worth their
// cost. The problem's size only decides which is tried first.
#pragma once

#include "core/solver/direct/condensed.h"
#include "core/solver/gauss_seidel/gauss_seidel.h"
#include "core/solver/newton/link_pass.h"

namespace kiln {

// What the choice depends on.
struct ProblemTraits {
  bool small = false;     // by its number of nodes
  bool heavy = false;     // some body bears on one that is over a hundred times lighter, which Gauss-Seidel iterations
                          // cannot hold up
  bool linked = false;    // it has direct links
  bool assembly = false;  // they join most of it, so Newton's matrix is nearly a tree
  double least_scale = 0, greatest_scale = 0;  // of the nodes that its groups join
};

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
