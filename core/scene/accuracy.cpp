#include "core/scene/accuracy.h"

namespace kiln {
namespace {

Accuracy preset(Quality quality) {
  switch (quality) {
    case Quality::kDraft: return {120, 1e-4, 1e-8, 1e-2, 8, 1e5, 100, false, true};
    case Quality::kReference: return {2400, 1e-7, 1e-13, 1e-4, 64, 1e2};
    case Quality::kFilm: break;
  }
  return {600, 1e-5, 1e-11, 4e-4, 20, 1e4};
}

}  // namespace

Accuracy accuracy_of(const SolverSettings& solver, const FrameRate& fps) {
  Accuracy accuracy = preset(solver.quality);
  accuracy.step_rate = solver.step_rate.value_or(accuracy.step_rate);
  if (solver.substeps) accuracy.step_rate = *solver.substeps * fps.frames / fps.seconds;
  accuracy.tolerance = solver.tolerance.value_or(accuracy.tolerance);
  accuracy.integration_tolerance = solver.integration_tolerance.value_or(accuracy.integration_tolerance);
  accuracy.max_sweeps = solver.max_sweeps.value_or(accuracy.max_sweeps);
  return accuracy;
}

}  // namespace kiln
