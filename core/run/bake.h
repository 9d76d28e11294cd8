#pragma once

#include <functional>

#include "core/frame/take.h"
#include "core/scene/scene.h"
#include "core/scene/stored_state.h"
#include "core/world/report.h"

namespace kiln {

struct Progress {
  double simulated_seconds = 0, total_seconds = 0;
  std::uint32_t awake_bodies = 0;
};

// A moment at which a bake can be saved: after a step or a sample.
struct Pause {
  std::int64_t samples = 0;  // that the sink has been given
  double simulated_seconds = 0;
  bool is_last = false;                 // all that is left is to finish the sink
  std::function<void()> wait_for_sink;  // until it has taken those samples
  std::function<std::string()> save;
  std::function<void(const std::function<void(std::string_view)>&)> save_in_parts;  // the same bytes
};

// What a bake goes on from. Its scene may differ from the saved one's only by ending later.
struct SavedBake {
  std::string run;                                  // from Pause::save
  std::function<Frame(std::int64_t sample)> frame;  // gives the samples before that pause again
};

struct SearchProgress {
  int pass = 0;         // from 1
  double fraction = 0;  // of that pass
  double nearest = 0;   // the worst target's miss_ratio in the best of the earlier passes
};

struct EditLog;

struct Direction {
  std::vector<Target> targets;
  std::vector<Take> takes;             // whose bodies the scene must have keys for; see direct/replay.h
  std::shared_ptr<const EditLog> log;  // whose latent bodies the scene must have; see live/log_player.h
};

struct RunOptions {
  int threads = 0;  // 0: one for each core
  StoredState start;
  std::function<void(const Progress&)> on_progress;  // after each step; it may throw to end the run
  Fingerprint fingerprint;                           // handed on in the shot
  std::function<void(const Pause&)> on_pause;        // of a bake; it may throw too
  const SavedBake* resume = nullptr;
  bool writes_beside = false;   // the sink may take each frame on another thread, while the bake goes on
  bool records_forces = false;  // in each frame
  const Direction* direction = nullptr;
  const Steering* steering = nullptr;                    // for its targets, if an earlier search has found it
  std::function<void(const SearchProgress&)> on_search;  // it may throw
};

RunOptions with_start(const RunOptions& options, StoredState start);

// Simulates a valid scene and gives its frames to `sink`, from begin to finish. Throws RunError, which names the body
// and the frame, if a number stops being finite or a motion is too stiff to integrate. A resumed bake gives the sink
// all that an unbroken one does, or throws UnfitSavedRun.
Report bake(const SceneDescription& scene, const RunOptions& options, FrameSink& sink);

}  // namespace kiln
