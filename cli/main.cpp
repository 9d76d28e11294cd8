// The list of commands, and the way from errors to exit statuses.
#include "cli/commands.h"
#include "cli/console.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/text/text.h"
#include "io/platform/cores.h"
#include "io/platform/interruption.h"

namespace kiln::cli {
namespace {

void add_common_options(Command& command, const std::string& parent, Verbosity& verbosity) {
  command.path = parent + command.name;
  std::vector<Option> common{{{"-h", "--help"}, "", "Print this help message and exit"}};
  if (parent.empty()) common.push_back({{"--version"}, "", "Print the version and exit"});
  if (command.run) common.push_back({{"-q", "--quiet"}, "", "Log nothing but errors", &verbosity.quiet});
  if (command.name == "bake" || command.name == "settle")
    common.push_back({{"-v", "--verbose"}, "", "Also log the overlap, energy and residuals", &verbosity.verbose});
  command.options.insert(command.options.begin(), common.begin(), common.end());
  for (Command& child : command.commands) add_common_options(child, command.path + " ", verbosity);
}

ExitStatus parse_and_run(int argc, char** argv) {
  Command root{"kiln", "Bakes rigid bodies, cloth, soft bodies, particles and liquids offline and deterministically."};
  root.commands = {bake_command(),   settle_command(),         export_command(),  check_command(),  info_command(),
                   probe_command(),  wedge_command(),          diff_command(),    golden_command(), init_command(),
                   schema_command(), completion_command(root), man_command(root), about_command()};
  Verbosity verbosity;
  add_common_options(root, "", verbosity);
  const Command* command = parse_command_line(root, argc, argv);
  if (command == nullptr) return ExitStatus::kDone;
  set_up_console(verbosity);
  choose_simd_from_environment();
  ExitStatus status = ExitStatus::kDone;
  run_with_threads(usable_cores(), [&] { status = command->run(); });
  return status;
}

ExitStatus run_program(int argc, char** argv) {
  try {
    set_up_console({});
    clean_up_on_interruption();
    return parse_and_run(argc, argv);
  } catch (const InputError& error) {
    log_error(error.what());
    return ExitStatus::kBadInput;
  } catch (const std::bad_alloc&) {
    log_error("out of memory");
  } catch (const std::exception& error) {
    log_error(error.what());
  }
  return ExitStatus::kRunFailed;
}

}  // namespace
}  // namespace kiln::cli

int main(int argc, char** argv) { return static_cast<int>(kiln::cli::run_program(argc, argv)); }
