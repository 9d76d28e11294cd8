#include "core/rigid/island/step_log.h"

namespace kiln {

void StepLog::add(const StepLog& other) {
  solves += other.solves;
  iterations += other.iterations;
  newton_solves += other.newton_solves;
  newton_iterations += other.newton_iterations;
  residual.raise(other.residual);
  overlap.raise(other.overlap);
  shown_overlap = std::max(shown_overlap, other.shown_overlap);
  excess.raise(other.excess);
  crushed.insert(crushed.end(), other.crushed.begin(), other.crushed.end());
  stalled.insert(stalled.end(), other.stalled.begin(), other.stalled.end());
  began_inside.insert(began_inside.end(), other.began_inside.begin(), other.began_inside.end());
  inaccurate = std::min(inaccurate, other.inaccurate);
  too_fast = std::min(too_fast, other.too_fast);
  events.insert(events.end(), other.events.begin(), other.events.end());
}

void StepLog::count(const SolveResult& solve) {
  ++solves;
  iterations += solve.iterations;
  newton_solves += solve.newton_iterations > 0 ? 1 : 0;
  newton_iterations += solve.newton_iterations;
}

}  // namespace kiln
