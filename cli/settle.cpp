#include "cli/commands.h"
#include "cli/console.h"
#include "cli/console_listener.h"
#include "cli/shared_options.h"
#include "cli/summary.h"
#include "io/jobs/settle_job.h"
#include "io/jobs/wording.h"

namespace kiln::cli {
namespace {

struct SettleArguments : SettleOptions {
  InputOptions input;
};

void declare_settle(Command& command, SettleArguments& arguments) {
  Option& output = command.add({"-o", "--output"}, "FILE",
                               "Write the state as .json, or the settled scene as .glb, .gltf, .usda, .usdc or .html",
                               append(arguments.outputs.files));
  output.required = output.repeats = true;
  add_scene_options(command, arguments.input);
  add_state_option(command, arguments.earlier_state);
  add_report_option(command, arguments.report);
  add_threads_option(command, arguments.threads);
  add_scene_option(
      command, arguments.input,
      {"--rest-offset", "settle.rest_offset", "LENGTH", "Settle bodies as if they were this much thicker all round"});
  add_scene_option(command, arguments.input,
                   {"--stability-margin", "settle.stability_margin", "DEGREES",
                    "Find poses that hold when gravity is tilted this far"});
  command.add_flag("--write-unsettled", "Write the outputs even if something still moves", arguments.write_unsettled);
  add_format_options(command, arguments.outputs.settings);
}

std::string unsettled_text(const std::vector<RestlessBody>& restless, const SceneDescription& scene, bool written) {
  constexpr std::size_t kMostNamed = 20;
  std::string text = "the scene did not settle in " + number_text(scene.timing.duration) +
                     (written ? " s" : " s, so no state was written") + ". Still awake, fastest first:\n";
  for (std::size_t i = 0; i < std::min(restless.size(), kMostNamed); ++i) {
    const std::string name = in_quotes(name_of(restless[i], scene));
    text += table_row(name, length_text(restless[i].speed, scene.unit) + "/s") + "\n";
  }
  if (restless.size() > kMostNamed) {
    text += "  and " + std::to_string(restless.size() - kMostNamed) + " more; --report lists them all\n";
  }
  return text +
         (restless.front().liquid != kNone
              ? "Raise --duration, turn off any wind, or catch what runs off with walls or kill_bounds."
          : restless.front().deformable != kNone
              ? "Raise --duration, turn off any wind, or give its material a linear_damping."
              : "Raise --duration, give what rolls a rolling_resistance, or catch what falls with kill_bounds.") +
         (written ? "" : " --write-unsettled writes the outputs as they stand.");
}

ExitStatus run_settle(const SettleArguments& arguments) {
  const Inputs inputs = load_and_log(arguments.input, kDefaultSettleLimit);
  ConsoleListener console;
  const RunRecord record = settle_to_files(inputs, arguments, console);
  const std::vector<RestlessBody>& restless = record.settle->restless;
  if (!restless.empty()) log_error(unsettled_text(restless, inputs.scene, arguments.write_unsettled));
  log_verdict(record, inputs.scene);
  return restless.empty() ? ExitStatus::kDone : ExitStatus::kCheckFailed;
}

}  // namespace

Command settle_command() {
  return make_command("settle", "Simulate until everything is at rest, and store that state", declare_settle,
                      run_settle);
}

}  // namespace kiln::cli
