#include "cli/run.h"

#include "cli/console.h"
#include "cli/outputs.h"
#include "cli/summary.h"
#include "io/base/text.h"
#include "io/cache/fingerprint.h"
#include "io/json/json_document.h"
#include "io/state/state_file.h"

namespace kiln::cli {

Run::Run(const RunArguments& arguments, std::optional<double> default_duration)
    : loaded_(read_scene(arguments.scene, {arguments.overrides, default_duration})), threads_(arguments.threads) {
  for (const std::filesystem::path& input : loaded_.files) files_.protect(input);
  if (arguments.state) start_ = read_state(JsonDocument(*arguments.state).root(), scene(), loaded_.warnings);
  fingerprint_ = fingerprint_of(scene(), start_);
  log_mesh_choices(loaded_.meshes);
  log_input_warnings(loaded_.warnings);
  if (arguments.state) files_.protect(*arguments.state);
  if (arguments.report) report_file_ = &files_.open(*arguments.report);
}

RunOptions Run::options(ProgressMeter& meter) const {
  const auto show = [&meter](const Progress& progress) {
    meter.start_at(progress.simulated_seconds / progress.total_seconds);
    if (!meter.is_due()) return;
    meter.show(progress.simulated_seconds / progress.total_seconds,
               rounded_text(progress.simulated_seconds) + " of " + rounded_text(progress.total_seconds) + " s, " +
                   std::to_string(progress.awake_bodies) + " awake");
  };
  return {threads_, start_, show, fingerprint_};
}

void Run::finish(Report report, std::optional<SettleOutcome> settle) {
  const RunRecord record{std::move(report), loaded_.warnings, std::move(settle), clock_.seconds()};
  log_summary(record, scene());
  if (report_file_ != nullptr) report_file_->write(report_text(record, scene()));
  commit_and_list(files_);
}

}  // namespace kiln::cli
