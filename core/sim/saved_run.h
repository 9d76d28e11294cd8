// A run in progress as bytes, from which it goes on to the same bits. They suit only the scene and the build that made
// them; the checkpoint file around them records which, and has the checksum.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace kiln {

class Run;

// Why bytes cannot be a run of this scene.
struct UnfitSavedRun : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Takes bytes in parts of at most kLargestPart, so that a large run need not be in memory twice.
using ByteSink = std::function<void(std::string_view)>;
inline constexpr std::size_t kLargestPart = std::size_t{1} << 20;

void save_run(const Run& run, const ByteSink& sink);
std::string save_run(const Run& run);

// Takes a new run to where the saved one stood. Throws UnfitSavedRun.
void restore_run(std::string_view bytes, Run& run);

}  // namespace kiln
