// A run in progress as bytes, from which it goes on to the same bits. They suit only the scene and the build that made
// them; the checkpoint file around them records which, and has the checksum.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace kiln {

class Run;

// Why bytes cannot be a run of this scene.
struct UnfitSavedRun : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string save_run(const Run& run);

// Takes a new run to where the saved one stood. Throws UnfitSavedRun.
void restore_run(std::string_view bytes, Run& run);

}  // namespace kiln
