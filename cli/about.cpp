#include "cli/commands.h"
#include "cli/console.h"
#include "core/base/error.h"
#include "core/solver/simd.h"
#include "core/text/text.h"
#include "io/platform/cores.h"
#include "io/platform/solver_version.h"

namespace kiln::cli {
namespace {

ExitStatus run_about() {
  print_result("kiln " KILN_VERSION "\n" + row("solver", solver_version()) + row("build", KILN_BUILD) +
               row("usable cores", std::to_string(usable_cores())) + row("SIMD targets", joined(simd_targets(), " ")) +
               row("SIMD in use", simd_target_in_use()));
  return ExitStatus::kDone;
}

}  // namespace

Command about_command() {
  return {.name = "about", .help = "Print the solver's version, the build and the SIMD targets", .run = run_about};
}

void choose_simd_from_environment() {
  const char* name = std::getenv("KILN_SIMD");
  if (name == nullptr || *name == '\0' || use_simd_target(lower_case(name))) return;
  const std::vector<std::string> targets = simd_targets();
  throw InputError("KILN_SIMD=" + in_quotes(name) + " is not a target of this CPU and build; unset it, or use " +
                   listed(std::vector<std::string_view>(targets.begin(), targets.end())));
}

}  // namespace kiln::cli
