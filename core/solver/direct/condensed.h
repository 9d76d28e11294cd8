// Solves a problem whose nodes are mostly held together by direct links. Their rows are factorised once and so
// condensed out (a Schur complement), and Gauss-Seidel runs on the few other blocks alone.
#pragma once

#include <optional>

#include "core/solver/direct/inequality_blocks.h"

namespace kiln {

struct CondensedResult {
  Residual residual;
  int iterations = 0;
};

// Holds scratch memory only: a result never depends on an earlier call.
class CondensedSolver {
 public:
  // Starts from the problem's impulses, and works toward a residual of `aim`. Returns nothing, and leaves the impulses
  // as they were, if the links are too dense, the contacts too far apart, a lock too weak, or the answer far off.
  std::optional<CondensedResult> solve(Problem& problem, int max_iterations, double aim);

 private:
  bool arrange(const Problem& problem, bool guess);
  void start(const Problem& problem);
  Residual check_held(const Problem& problem);
  void meet_held(const Problem& problem);
  Residual converge(Problem& problem, int max_iterations, double aim, int& iterations);
  bool release_overloaded(const Problem& problem);

  EqualityRows held_;
  InequalityBlocks inequalities_;
  std::vector<Jacobian> jacobians_;     // by group, for those that are held
  std::vector<std::uint8_t> released_;  // by group: a guess that it holds was wrong
  bool has_guessed_ = false;
  std::vector<std::uint32_t> touched_;  // the node of each inequality block that bears a load
  std::vector<Vec3> impulses_;          // by block
  std::vector<WideVelocity> velocities_;
  std::vector<Wide3> errors_;  // by held block
};

}  // namespace kiln
