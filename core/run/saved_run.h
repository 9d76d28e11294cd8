// A run in progress as bytes, from which it goes on to the same bits. They suit only the scene and the build that made
// them; the checkpoint file around them records which, and has the checksum.
#pragma once

#include <string>
#include <string_view>

#include "core/world/saved_bytes.h"

namespace kiln {

class Run;

void save_run(const Run& run, const ByteSink& sink);
std::string save_run(const Run& run, std::string start = {});  // after `start`

// Takes a new run to where the saved one stood. Throws UnfitSavedRun.
void restore_run(std::string_view bytes, Run& run);

}  // namespace kiln
