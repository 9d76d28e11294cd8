#pragma once

#include "core/run/bake.h"
#include "core/run/settle/edits.h"
#include "core/scene/settle_settings.h"

namespace kiln {

struct RestlessBody {
  BodyId body = kNone;
  double speed = 0;                                  // of its fastest point
  std::uint32_t deformable = kNone, liquid = kNone;  // if it is no body
};

const std::string& name_of(const RestlessBody& restless, const SceneDescription& scene);

struct StuckBody {
  BodyId body = kNone, other = kNone;  // `other` is what it is deepest in
  double depth = 0;
};

struct MovedBody {
  BodyId body = kNone;
  double distance = 0;
};

// What needs a look. Each list has the worst first, or else is by rising id.
struct Findings {
  std::vector<RestlessBody> restless;  // still awake at the time limit; empty if the scene settled
  std::vector<BodyId> fell_out;        // of the kill bounds
  std::vector<StuckBody> stuck;        // could not be parted from something, and were held there
  std::vector<MovedBody> moved_far;    // from their place in the scene
  std::vector<BodyId> unstable;        // found no pose that has the stability margin
};

// What is known of the state that settling starts from, beyond its poses. Each list is by rising id.
struct History {
  std::vector<BodyId> changed;  // bodies of any type that are not as they were when it was made
  std::vector<BodyId> stuck, unstable;
  Edits edits;
};

struct Settled : Findings {
  StoredState state;            // every dynamic body and deformable, as the run left it
  std::vector<BodyId> islands;  // by body: the first of those that it leans on or is tied to, directly or not
  std::int64_t woken = 0;       // bodies that were simulated
  std::int64_t kept = 0;        // bodies that have the very pose of the starting state
  Report report;
};

// Simulates until everything sleeps, for the scene's duration at most. The state is one for the shot to start from,
// so keyframed bodies hold their pose of time 0, and cues and timed forces wait. Sleepers of `options.start` keep their
// very numbers, unless something disturbs them. Particles and liquids are left out.
Settled settle(const SceneDescription& scene, const RunOptions& options, const SettleSettings& settings = {},
               const History& history = {});

struct Drift {
  double seconds = 0;   // simulated
  double distance = 0;  // the farthest that any point of any body moved
  BodyId body = kNone;
  double deformable_distance = 0;  // the same of deformables
  std::uint32_t deformable = kNone;
};

// The proof of a state: wakes everything in `options.start` that is not locked, and measures how far it moves with
// sleep turned off.
Drift measure_drift(const SceneDescription& scene, const RunOptions& options, const SettleSettings& settings = {});

// Gives `sink` a shot of one frame, which shows `options.start`.
void show_state(const SceneDescription& scene, const RunOptions& options, FrameSink& sink);

}  // namespace kiln
