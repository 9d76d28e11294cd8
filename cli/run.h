#pragma once

#include "cli/commands.h"
#include "cli/progress.h"
#include "io/report/report_file.h"

namespace kiln::cli {

// What bake and settle both do before and after they simulate.
class Run {
 public:
  // Reads the scene and the starting state, and opens the report.
  explicit Run(const RunArguments& arguments, std::optional<double> default_duration = {});

  const SceneDescription& scene() const { return loaded_.scene; }
  const SettleSettings& settle_settings() const { return loaded_.settle; }
  const Fingerprint& fingerprint() const { return fingerprint_; }
  const OutcomeWatch& outcomes() const { return outcomes_; }
  OutcomeWatch& outcomes() { return outcomes_; }
  OutputFiles& files() { return files_; }

  AtomicFile& open_report(const std::string& path) { return *(report_file_ = &files_.open(path)); }

  // The options of a simulation from the starting state, which shows its progress on `meter`.
  RunOptions options(ProgressMeter& meter) const;

  // Logs the summary, writes the report, and puts every output in place. Returns whether the outcomes were met.
  bool finish(Report report, std::optional<SettleOutcome> settle = {});

 private:
  Stopwatch clock_;
  LoadedScene loaded_;
  OutcomeWatch outcomes_{loaded_.outcomes, loaded_.scene};
  std::vector<std::string> portable_warnings_;  // about the input, for the report
  StoredState start_;
  Fingerprint fingerprint_;
  int threads_;
  OutputFiles files_;
  AtomicFile* report_file_ = nullptr;
};

}  // namespace kiln::cli
