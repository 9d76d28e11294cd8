#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/frame/frame.h"
#include "core/scene/targets.h"

namespace kiln {

// The greatest value of something, and where it was met. `a` is kNone if it never rose above 0.
struct Extreme {
  double value = 0;
  double frame = 0;
  BodyId a = kNone, b = kNone;
};

// The steps before one frame in which some island's solve stopped above the tolerance.
struct OverTolerance {
  std::int64_t steps = 0;
  Extreme worst;
};

struct StageTime {
  std::string stage;
  double seconds = 0;
};

struct StartOverlap {
  BodyId a = kNone, b = kNone;
  double depth = 0;
};

// How well a run kept its promise. Lengths are in the scene's unit, energies in joules.
struct Report {
  std::int64_t frames = 0, steps = 0;
  double simulated_seconds = 0;
  double step_rate = 0, tolerance = 0;

  Extreme deepest_overlap;
  std::vector<StartOverlap> start_overlaps;  // bodies that began inside each other

  double first_energy = 0, last_energy = 0;
  Extreme largest_energy_rise;  // from one frame to the next; `a` is the body that gained most

  Extreme worst_residual;
  std::int64_t steps_over_tolerance = 0;
  std::vector<OverTolerance> over_tolerance;  // by frame
  // `sweeps` is the report's name for iterations of Gauss-Seidel.
  std::int64_t solves = 0, sweeps = 0, newton_solves = 0, newton_iterations = 0;

  std::uint32_t awake_at_end = 0;
  Steering steering;
  std::vector<Warning> warnings;
  std::map<std::string, int> warnings_left_out;  // by kind: those past the first few
  std::vector<StageTime> stage_times;  // on the wall clock: the only part of a report that varies between runs
};

}  // namespace kiln
