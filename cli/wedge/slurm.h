// A wedge as a Slurm job array, whose tasks each run `kiln wedge --index`.
#pragma once

#include "cli/wedge/local_bakes.h"

namespace kiln::cli {

void write_job_script(const Wedge& wedge, const std::vector<std::size_t>& indices, const BakePace& pace);

// Hands the script to sbatch, and prints the job's id.
ExitStatus submit_job_script(const Wedge& wedge, const std::vector<std::string>& sbatch_options);

}  // namespace kiln::cli
