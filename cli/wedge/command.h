#pragma once

#include "cli/commands.h"

namespace kiln::cli {

struct WedgeArguments {
  // What to bake.
  std::optional<std::string> folder, seeds;
  std::vector<std::string> vary, formats;

  // How to bake it.
  std::optional<std::string> indices;
  bool plan = false, collect = false, slurm = false, strict = false;
  std::vector<std::string> sbatch_options;
  int jobs = 0;
  double checkpoint_interval = ResumeArguments().interval;
};

// `run` and `outputs` hold what is common to all the variations.
ExitStatus run_wedge(const RunArguments& run, const OutputArguments& outputs, const WedgeArguments& arguments);

}  // namespace kiln::cli
