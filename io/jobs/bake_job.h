// `kiln bake`.
#pragma once

#include "io/jobs/inputs.h"
#include "io/jobs/outputs.h"
#include "io/jobs/report_file.h"

namespace kiln {

struct CheckpointOptions {
  bool resume = false;
  bool never_save = false;
  std::optional<std::filesystem::path> file;  // one that is named is also kept after the bake
  double interval = 60;                       // s on the wall clock; 0 is after every frame
};

struct BakeOptions {
  OutputOptions outputs;
  std::optional<std::filesystem::path> report;
  std::optional<std::filesystem::path> steering;  // is read if it fits the scene, and otherwise written
  CheckpointOptions checkpoint;
  bool if_stale = false;  // do nothing if every output is already what the bake would write
  int threads = 0;
};

// Returns nothing if there was nothing to do. A missed outcome is no error: the record tells of it.
// The scene gains the pieces of its brittle bodies.
std::optional<RunRecord> bake_to_files(Inputs& inputs, const BakeOptions& options, Listener& listener);

}  // namespace kiln
