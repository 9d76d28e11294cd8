// What a simulation starts from.
#pragma once

#include "core/run/bake.h"
#include "io/jobs/listener.h"
#include "io/platform/stopwatch.h"
#include "io/scene/read_scene.h"

namespace kiln {

struct InputOptions {
  std::filesystem::path scene;
  std::vector<SceneOverride> overrides;
  std::optional<std::filesystem::path> state;
  std::optional<std::filesystem::path> log;  // of inputs
  std::optional<std::string> text;           // stands for the contents of the scene's file
};

struct Inputs : LoadedScene {  // its files and warnings include the state's
  StoredState start;
  Direction direction;
  Fingerprint fingerprint;
  std::filesystem::path file;  // the scene's, from the root
  Stopwatch clock;             // since loading began
};

// `default_duration` is in seconds, for a scene that gives none. Throws InputError.
Inputs load_inputs(const InputOptions& options, std::optional<double> default_duration = {});

// Begins `stage`, and returns the options of a simulation whose progress goes to the listener.
RunOptions begin_simulation(const Inputs& inputs, int threads, const JobStage& stage, Listener& listener);

// With paths relative to the scene, so that a report is the same wherever the scene lies and however it was named.
std::vector<std::string> portable_warnings(const Inputs& inputs);

}  // namespace kiln
