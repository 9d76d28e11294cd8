#include "io/jobs/inputs.h"

#include <utility>

#include "core/text/text.h"
#include "io/jobs/direct/takes.h"
#include "io/jobs/live/input_log.h"
#include "io/json/json_document.h"
#include "io/platform/cores.h"
#include "io/platform/free_memory.h"
#include "io/platform/input_file.h"
#include "io/scene/fingerprint.h"
#include "io/scene/scene_hasher.h"
#include "io/state/find_edits.h"

namespace kiln {
namespace {

// A warning begins with its file's path. The scene is the first of `inputs`.
std::string without_folders(const std::string& warning, const std::vector<std::filesystem::path>& inputs) {
  for (const std::filesystem::path& input : inputs) {
    if (!warning.starts_with(input.string() + ":")) continue;
    const std::filesystem::path inside =
        file_identity(input).lexically_relative(file_identity(inputs[0]).parent_path());
    const bool is_inside = !inside.empty() && *inside.begin() != "..";
    return (is_inside ? inside : input.filename()).string() + warning.substr(input.string().size());
  }
  return warning;
}

LoadedScene read_given_scene(const InputOptions& input, const SceneOptions& options) {
  if (!input.text) return read_scene(input.scene, options);
  JsonDocument document(*input.text, input.scene);
  return read_scene(document, options);
}

}  // namespace

Inputs load_inputs(const InputOptions& options, std::optional<double> default_duration) {
  const Stopwatch clock;
  Inputs inputs{read_given_scene(options, {options.overrides, default_duration})};
  inputs.file = std::filesystem::absolute(options.scene);
  inputs.clock = clock;
  if (options.state) {
    inputs.start = read_starting_state(JsonDocument(*options.state).root(), inputs.scene, inputs.warnings);
    inputs.files.push_back(*options.state);
  }
  Direction& direction = inputs.direction;
  direction.targets = inputs.targets;
  load_takes(inputs);
  inputs.fingerprint = fingerprint_of(inputs.scene, inputs.start);
  if (!direction.targets.empty() || !direction.takes.empty())
    inputs.fingerprint.inputs = SceneHasher::hash(inputs.fingerprint.inputs, direction.targets, direction.takes);
  // A longer shot may have more pieces, and so is not the same bake.
  if (!inputs.brittle.empty()) {
    const Timing& timing = inputs.scene.timing;
    inputs.fingerprint.inputs =
        SceneHasher::hash(inputs.fingerprint.inputs, inputs.brittle, timing.duration, timing.range);
  }
  if (options.log) {
    const bool has_duration = std::ranges::count(options.overrides, "time.duration", &SceneOverride::path) > 0;
    add_input_log(*options.log, !has_duration, inputs);
  }
  return_free_memory();  // reading and repairing a large mesh leaves much
  return inputs;
}

RunOptions begin_simulation(const Inputs& inputs, int threads, const JobStage& stage, Listener& listener) {
  listener.begin_stage(stage);
  const auto search_pass = std::make_shared<int>(-1);  // that the listener is being told of
  const auto on_search = [&listener, search_pass](const SearchProgress& now) {
    if (std::exchange(*search_pass, now.pass) != now.pass)
      listener.begin_stage({now.pass == 0 ? "rehearsing" : "searching, pass " + std::to_string(now.pass) + ":", true});
    listener.progress(now.fraction, [&] {
      return now.pass == 0 ? "with no change"
                           : "so far off by " + rounded_text(now.nearest, 2) + " times the tolerance";
    });
  };
  const auto on_progress = [&listener, stage, search_pass,
                            counts_all = inputs.scene.deformables == nullptr](const Progress& now) {
    if (std::exchange(*search_pass, -1) >= 0) listener.begin_stage(stage);
    listener.progress(now.simulated_seconds / now.total_seconds, [&] {
      return rounded_text(now.simulated_seconds) + " of " + rounded_text(now.total_seconds) + " s" +
             (counts_all ? ", " + std::to_string(now.awake_bodies) + " awake" : "");
    });
  };
  return {.threads = threads > 0 ? threads : usable_cores(),
          .start = inputs.start,
          .on_progress = on_progress,
          .fingerprint = inputs.fingerprint,
          .direction = &inputs.direction,
          .on_search = on_search};
}

std::vector<std::string> portable_warnings(const Inputs& inputs) {
  std::vector<std::string> warnings = inputs.warnings;
  for (std::string& warning : warnings) warning = without_folders(warning, inputs.files);
  return warnings;
}

}  // namespace kiln
