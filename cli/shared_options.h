// Options that several commands have.
#pragma once

#include "cli/command.h"
#include "io/jobs/golden/comparison.h"
#include "io/jobs/inputs.h"
#include "io/jobs/outputs.h"

namespace kiln::cli {

// An option that stands for a key of the scene, and is checked as that key is. It wins over --set.
struct SceneOption {
  const char *name, *path, *value_name, *help;
};

void add_scene_option(Command& command, InputOptions& input, const SceneOption& option);

// SCENE, --set, and the options for the frame rate, the duration and the solver.
void add_scene_options(Command& command, InputOptions& input, const std::string& help = "The scene, a JSON file");
void add_frame_options(Command& command, InputOptions& input);
void add_state_option(Command& command, std::optional<std::filesystem::path>& state);
void add_report_option(Command& command, std::optional<std::filesystem::path>& report);
void add_forces_option(Command& command, bool& forces);
Option& add_threads_option(Command& command, int& threads);
Option& add_checkpoint_interval_option(Command& command, double& seconds);

void add_format_options(Command& command, FormatSettings& settings);
void add_output_options(Command& command, OutputOptions& outputs);  // with those of the formats
void add_tolerance_options(Command& command, Tolerances& tolerances);

}  // namespace kiln::cli
