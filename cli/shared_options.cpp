#include "cli/shared_options.h"

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/export/formats.h"

namespace kiln::cli {
namespace {

constexpr SceneOption kSceneOptions[] = {
    {"--fps", "time.fps", "RATE", "Frames per second: a number, or a ratio such as 24000/1001"},
    {"--duration", "time.duration", "SECONDS", "The length of a bake, or the time limit for settling"},
    {"--quality", "solver.quality", "NAME", "The accuracy preset: draft, film or reference"},
    {"--integrator", "solver.integrator", "NAME", "rk45, backward_euler, midpoint, symplectic_euler or euler"},
    {"--step-rate", "solver.step_rate", "HZ", "Physics steps per second"},
    {"--substeps", "solver.substeps", "N", "Physics steps per frame, instead of --step-rate"},
};

constexpr SceneOption kFrameOptions[] = {
    {"--start-frame", "time.start_frame", "N", "The number of the shot's first frame, such as 1001"},
    {"--pre-roll", "time.pre_roll", "SECONDS", "Time that is simulated before the first frame, and not written"},
    {"--frames", "time.frames", "FIRST-LAST", "Write only these frames"},
    {"--samples-per-frame", "time.samples_per_frame", "N", "More than 1 adds sub-frame samples, for motion blur"},
    {"--time-scale", "time.time_scale", "FACTOR", "Simulated seconds per second of playback; 0.25 is slow motion"},
};

SceneOverride parse_assignment(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) {
    throw InputError("--set " + assignment + ": expected PATH=VALUE, as in solver.tolerance=1e-9");
  }
  return {assignment.substr(0, equals), assignment.substr(equals + 1), "--set " + assignment};
}

double read_tolerance(const std::string& option, const std::string& text) {
  const double value = parse_number<double>(text).value_or(-1);
  if (value >= 0) return value;
  throw InputError(option + " " + text + ": expected a number of 0 or more, such as 1e-6, or inf to allow anything");
}

}  // namespace

void add_scene_option(Command& command, InputOptions& input, const SceneOption& option) {
  command.add({option.name}, option.value_name, option.help, [&input, option](const std::string& value) {
    input.overrides.push_back({option.path, value, option.name + (" " + value)});
  });
}

void add_scene_options(Command& command, InputOptions& input, const std::string& help) {
  command.add_argument("SCENE", help, store(input.scene));
  const TakeValue set = [&input](const std::string& text) { input.overrides.push_back(parse_assignment(text)); };
  command.add({"--set"}, "PATH=VALUE", "Override any value of the scene, as in solver.tolerance=1e-9", set).repeats =
      true;
  for (const SceneOption& option : kSceneOptions) add_scene_option(command, input, option);
}

void add_frame_options(Command& command, InputOptions& input) {
  for (const SceneOption& option : kFrameOptions) add_scene_option(command, input, option);
}

void add_state_option(Command& command, std::optional<std::filesystem::path>& state) {
  command.add({"--state"}, "STATE.json", "Start from a state that kiln settle stored", store(state));
}

void add_report_option(Command& command, std::optional<std::filesystem::path>& report) {
  command.add({"--report"}, "REPORT.json", "Write overlaps, energy, solver error, tears, warnings and timings",
              store(report));
}

void add_forces_option(Command& command, bool& forces) {
  command.add_flag("--forces", "Record contacts, joints and the loads of glue, for the preview to show", forces);
}

Option& add_threads_option(Command& command, int& threads) {
  Option& option =
      command.add({"--threads"}, "N", "0, the default, is one per usable core. It never changes the result", &threads);
  option.most = 1024;
  return option;
}

Option& add_checkpoint_interval_option(Command& command, double& seconds) {
  Option& option = command.add({"--checkpoint-every"}, "SECONDS",
                               "Real time between checkpoints, by default 60; 0 is every frame", &seconds);
  option.most = 1e9;
  return option;
}

void add_format_options(Command& command, FormatSettings& settings) {
  for (const FormatOption& format : format_options()) {
    Option& option =
        command.add({format.name}, format.value_name, format.help + (" (" + std::string(format.extensions) + ")"),
                    [&](const std::string& value) { settings.emplace_back(format.name, value); });
    option.repeats = true;
    option.group = "Format options";
  }
}

void add_output_options(Command& command, OutputOptions& outputs) {
  std::vector<std::string_view> extensions;
  for (const Format& format : output_formats()) extensions.push_back(format.extension);
  const std::string help = "Write " + listed(extensions) + "; give it once for each file";
  command.add({"-o", "--output"}, "FILE", help, append(outputs.files)).repeats = true;
  command.add({"--events"}, "FILE", "Write impacts, sleep and other events, as .csv or .json", store(outputs.events));
  command.add({"--joint-loads"}, "FILE", "Write the force and torque in each joint, as .csv or .json",
              store(outputs.joint_loads));
  add_format_options(command, outputs.settings);
}

void add_tolerance_options(Command& command, Tolerances& tolerances) {
  constexpr const char* kHelp[] = {"For positions, in scene units", "For rotations, in degrees",
                                   "For velocities, in scene units per second", "For angular velocities, in rad/s"};
  command.add({"--tolerance"}, "LIMIT", "The largest difference that passes; 0, the default, is exact",
              [&](const std::string& text) { tolerances.fill(read_tolerance("--tolerance", text)); });
  for (std::size_t i = 0; i < tolerances.size(); ++i) {
    std::string name = "--" + std::string(kQuantityWords[i]) + "-tolerance";
    std::ranges::replace(name, '_', '-');
    command.add({name}, "LIMIT", kHelp[i],
                [&limit = tolerances[i], name](const std::string& text) { limit = read_tolerance(name, text); });
  }
}

}  // namespace kiln::cli
