// The files that an output such as smoke.####.vdb stands for.
#pragma once

#include <filesystem>
#include <vector>

#include "core/scene/timing.h"

namespace kiln {

bool is_volume(const std::filesystem::path& output);
bool is_volume_sequence(const std::filesystem::path& output);

// One for each sample: smoke.0012.vdb, smoke.0012.25.vdb between frames, and smoke.-0003.vdb before frame 0. Throws
// InputError if the name cannot tell the samples apart.
std::vector<std::filesystem::path> volume_paths(const std::filesystem::path& output, const Timing& timing);

}  // namespace kiln
