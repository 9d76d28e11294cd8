#pragma once

#include "core/sim/bake.h"

namespace kiln {

struct RestlessBody {
  BodyId body = kNone;
  double speed = 0;  // of its fastest point
};

struct Settled {
  StoredState state;                   // every dynamic body, as the run left it
  std::vector<RestlessBody> restless;  // still awake at the time limit, fastest first; empty if the scene settled
  Report report;
};

// Simulates until everything sleeps, for the scene's duration at most. The state is one for the shot to start from,
// so keyframed bodies hold their pose of time 0, and cues and timed forces wait.
Settled settle(const SceneDescription& scene, const RunOptions& options);

struct Drift {
  double seconds = 0;   // simulated
  double distance = 0;  // the farthest that any point of any body moved
  BodyId body = kNone;
};

// The proof of a state: wakes everything in `options.start`, and measures how far it moves with sleep turned off.
Drift measure_drift(const SceneDescription& scene, const RunOptions& options);

}  // namespace kiln
