// The JSON that `--report` writes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/run/settle/settle.h"
#include "io/check/outcomes.h"
#include "io/export/loop/loop_seam.h"

namespace kiln {

// What `settle` adds to a report.
struct SettleOutcome : Findings {
  std::int64_t woken = 0, kept = 0;  // as in Settled
  std::optional<Drift> drift;        // if the scene settled
};

struct RunRecord {
  Report report;
  std::vector<std::string> input_warnings;  // from reading the scene and the state
  std::optional<SettleOutcome> settle;
  double wall_seconds = 0;
  Outcomes outcomes;  // of a bake
  std::optional<LoopSeam> seam;
  std::vector<Target> targets;
};

std::string report_text(const RunRecord& record, const SceneDescription& scene);

}  // namespace kiln
