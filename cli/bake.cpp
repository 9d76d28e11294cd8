#include "cli/commands.h"
#include "cli/console.h"
#include "cli/console_listener.h"
#include "cli/shared_options.h"
#include "cli/summary.h"
#include "core/base/error.h"
#include "io/jobs/bake_job.h"

namespace kiln::cli {
namespace {

struct BakeArguments : BakeOptions {
  InputOptions input;
};

void declare_bake(Command& command, BakeArguments& arguments) {
  add_output_options(command, arguments.outputs);
  add_forces_option(command, arguments.outputs.forces);
  add_scene_options(command, arguments.input);
  add_state_option(command, arguments.input.state);
  command.add({"--inputs"}, "LOG.json", "Play again what a program did to this scene, for as long as that lasted",
              store(arguments.input.log));
  add_report_option(command, arguments.report);
  command.add({"--steering"}, "FILE", "Keep the search's answer for the targets here, and use it while it fits",
              store(arguments.steering));
  add_threads_option(command, arguments.threads);
  add_frame_options(command, arguments.input);
  CheckpointOptions& checkpoint = arguments.checkpoint;
  command.add_flag("--resume", "Go on from a checkpoint, if any; the shot may be longer, or edited after it",
                   checkpoint.resume);
  command.add_flag("--if-stale", "Do nothing if every output is already up to date", arguments.if_stale);
  command.add({"--checkpoint"}, "FILE", "Keep checkpoints under this name, also after the bake",
              store(checkpoint.file));
  add_checkpoint_interval_option(command, checkpoint.interval);
  Option& never = command.add_flag("--no-checkpoint", "Save no checkpoint, even if interrupted", checkpoint.never_save);
  never.excludes = {"--checkpoint", "--checkpoint-every"};
}

ExitStatus run_bake(const BakeArguments& arguments) {
  if (!arguments.outputs.names_a_file() && !arguments.report) {
    throw InputError("there is nothing to write; name an output, as in -o shot.kiln");
  }
  ConsoleListener console;
  Inputs inputs = load_and_log(arguments.input);
  const std::optional<RunRecord> record = bake_to_files(inputs, arguments, console);
  if (!record) return ExitStatus::kDone;
  const std::vector<std::string> misses = misses_of(record->outcomes);
  for (const std::string& miss : misses) log_error(miss);
  log_verdict(*record, inputs.scene);
  return misses.empty() ? ExitStatus::kDone : ExitStatus::kCheckFailed;
}

}  // namespace

Command bake_command() {
  return make_command("bake", "Simulate a scene, and write its frames", declare_bake, run_bake);
}

}  // namespace kiln::cli
