#pragma once

#include "core/scene/scene.h"

namespace kiln {

// A scene's solver settings, with everything that it left to its quality filled in.
struct Accuracy {
  double step_rate = 0;              // steps a second
  double tolerance = 0;              // contact residual: a speed error, over the speed that gravity adds in a step
  double integration_tolerance = 0;  // RK45's error in a step, relative to a body's size and speed
  double overlap_limit = 0;          // the deepest overlap in a frame, over the smaller body's size
  int max_sweeps = 0;
  double assembly_allowance = 0;  // times integration_tolerance, for jointed bodies
  double start_share = 0.01;      // of the greatest error that a solve starts with: another speed to measure it by
  bool splits_finely =
      true;  // uncrowded islands stop at inelastic impacts and small turns, and clear the least overlap
  bool blends_frames = false;  // a frame between two steps is interpolated, not simulated
};

Accuracy accuracy_of(const SolverSettings& solver, const FrameRate& fps);

}  // namespace kiln
