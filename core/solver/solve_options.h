// What a solve is asked for, remembers and reports.
#pragma once

#include "core/base/ids.h"
#include "core/math/vec3.h"

namespace kiln {

struct Residual {
  double value = 0;
  std::uint32_t group = kNone;  // where it is greatest
};

// What recent steps learnt about an island.
struct SolverMemory {
  // What Newton's method has cost where it failed or was optional, counted in ordinary solves. Each solve takes one
  // off, and Newton is not tried again until enough is gone.
  int newton_debt = 0;
  int newton_failures = 0;
};

struct SolveOptions {
  double tolerance = 0;
  int max_iterations = 0;
  bool nearly_still = false;       // coming to rest, where an exact answer is both within reach and worth much work
  bool is_churning = false;        // its contacts change so fast that more than max_iterations would be wasted
  double intolerable = kInfinity;  // an error of velocity that is worth far more iterations even so
};

struct SolveResult {
  Residual residual;          // the greatest error of velocity at any block, over the problem's given speed
  bool has_converged = true;  // that is within the tolerance, or as small a share of the first error as was asked
  int iterations = 0;
  int newton_iterations = 0;
};

}  // namespace kiln
