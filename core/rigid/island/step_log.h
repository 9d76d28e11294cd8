// What a step reports about itself.
#pragma once

#include "core/frame/frame.h"
#include "core/solver/solve_options.h"

namespace kiln {

// The greatest value of something, and the pair that had it.
struct PairPeak {
  double value = 0;
  BodyId a = kNone, b = kNone;

  void raise(const PairPeak& other) {
    if (other.value > value) *this = other;
  }
};

// A joint whose motor, or whose keyed end, has begun to give way.
struct StalledJoint {
  std::uint32_t joint = 0;
  bool is_motor = false;
  BodyId obstacle = kNone;  // kNone if it is only joints that block it
};

// What happened in a step, to an island or to all of them.
struct StepLog {
  std::int64_t solves = 0, iterations = 0, newton_solves = 0, newton_iterations = 0;
  PairPeak residual;
  PairPeak overlap;               // at the start of the step
  double shown_overlap = 0;       // with what is left of overlaps that bodies were placed in
  PairPeak excess;                // `overlap`, as a multiple of that pair's limit
  std::vector<PairPeak> crushed;  // pairs over their limit that a keyframed body presses on
  std::vector<StalledJoint> stalled;
  std::vector<PairPeak> began_inside;  // pairs that were placed overlapping
  BodyId inaccurate = kNone;           // a body that the integrator could not follow
  BodyId too_fast = kNone;             // one that needed more substeps or attempts than a step may take
  std::vector<Event> events;

  void add(const StepLog& other);
  void count(const SolveResult& solve);
};

}  // namespace kiln
