#pragma once

#include <functional>

#include "core/frame/shot.h"
#include "core/scene/scene.h"
#include "core/scene/stored_state.h"
#include "core/sim/report.h"

namespace kiln {

struct Progress {
  double simulated_seconds = 0, total_seconds = 0;
  std::uint32_t awake_bodies = 0;
};

struct RunOptions {
  int threads = 0;  // 0: one for each core
  StoredState start;
  std::function<void(const Progress&)> on_progress;  // after each step; it may throw to end the run
  Fingerprint fingerprint;                           // handed on in the shot
};

// Simulates a valid scene and gives its frames to `sink`, from begin to finish. Throws RunError, which names the body
// and the frame, if a number stops being finite.
Report bake(const SceneDescription& scene, const RunOptions& options, FrameSink& sink);

}  // namespace kiln
