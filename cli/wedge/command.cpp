#include "cli/wedge/command.h"

#include "cli/console.h"
#include "cli/wedge/collecting.h"
#include "cli/wedge/planning.h"
#include "cli/wedge/slurm.h"
#include "cli/wedge/variation.h"

namespace kiln::cli {
namespace {

ExitStatus status_of(const VariationResult& result, bool strict) {
  if (result.status == VariationStatus::kFailed) return ExitStatus::kRunFailed;
  const bool passes = strict ? result.status == VariationStatus::kDone : result.is_baked();
  return passes ? ExitStatus::kDone : ExitStatus::kCheckFailed;
}

ExitStatus collect_and_print(const Wedge& wedge, bool strict) {
  const std::vector<VariationResult> results = collect_wedge(wedge);
  print_result(results_table(wedge, results));
  log_info(tally_text(results));
  ExitStatus worst = ExitStatus::kDone;
  for (const VariationResult& result : results) worst = std::max(worst, status_of(result, strict));
  return worst;
}

ExitStatus bake_here(const Wedge& wedge, const WedgeArguments& arguments, const BakePace& pace) {
  const std::vector<std::size_t> chosen = chosen_indices(wedge, arguments.indices);
  std::vector<std::size_t> missing = chosen;
  std::erase_if(missing, [&](std::size_t index) { return is_up_to_date(wedge, index); });
  if (missing.empty()) log_info("nothing to bake: every output is up to date");
  const ExitStatus baking = bake_variations(wedge, missing, pace);
  ExitStatus verdict = ExitStatus::kDone;
  if (arguments.indices) {
    collect_if_last(wedge.folder);
    for (const std::size_t index : chosen) {
      if (arguments.strict) verdict = std::max(verdict, status_of(inspect_variation(wedge, index), /*strict=*/true));
    }
  } else {
    verdict = collect_and_print(wedge, arguments.strict);
  }
  return baking == ExitStatus::kDone ? verdict : baking;
}

// Brings the table and the page up to date, and leaves the baking to a farm.
ExitStatus hand_over(const Wedge& wedge, const WedgeArguments& arguments, const BakePace& pace) {
  const std::vector<VariationResult> results = collect_wedge(wedge);
  log_info(tally_text(results));
  std::vector<std::size_t> missing = chosen_indices(wedge, std::nullopt);
  std::erase_if(missing, [&](std::size_t index) { return results[index].is_baked(); });
  if (arguments.slurm && missing.empty()) log_info("nothing to submit: every output is up to date");
  if (arguments.slurm && !missing.empty()) {
    write_job_script(wedge, missing, pace);
    if (!arguments.plan) return submit_job_script(wedge, arguments.sbatch_options);
    log_info("wrote " + (wedge.folder / kWedgeJobScript).string());
  }
  if (arguments.plan) print_result(std::to_string(wedge.size()) + "\n");
  return ExitStatus::kDone;
}

}  // namespace

ExitStatus run_wedge(const RunArguments& run, const OutputArguments& outputs, const WedgeArguments& arguments) {
  const Wedge wedge = open_wedge(run, outputs, arguments);
  const BakePace pace{arguments.jobs, run.threads, arguments.checkpoint_interval};
  if (arguments.collect) return collect_and_print(wedge, arguments.strict);
  return arguments.plan || arguments.slurm ? hand_over(wedge, arguments, pace) : bake_here(wedge, arguments, pace);
}

}  // namespace kiln::cli
