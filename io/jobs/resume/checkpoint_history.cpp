#include "io/jobs/resume/checkpoint_history.h"

#include <algorithm>
#include <string>

#include "core/math/vec3.h"

namespace kiln {

std::filesystem::path earlier_path_of(const std::filesystem::path& checkpoint, std::size_t slot) {
  return checkpoint.string() + "-earlier-" + std::to_string(slot + 1);
}

CheckpointHistory::CheckpointHistory(std::filesystem::path latest, const EarlierTimes& times, double shot_seconds)
    : latest_(std::move(latest)), times_(times), spacing_(shot_seconds / (kEarlierCheckpoints + 1)) {}

bool CheckpointHistory::wants(double seconds) const {
  const double last = std::ranges::max(times_).value_or(0);
  return seconds > last && seconds >= last + spacing_;
}

// A free one, or else the one whose neighbours are closest together. That thins out a shot that was lengthened.
std::size_t CheckpointHistory::slot_for(double seconds) const {
  const auto gap_without = [&](const std::optional<double>& own) {
    if (!own) return -kInfinity;
    double before = 0, after = seconds;
    for (const std::optional<double>& other : times_) {
      if (other && *other < *own) before = std::max(before, *other);
      if (other && *other > *own) after = std::min(after, *other);
    }
    return after - before;
  };
  return std::ranges::min_element(times_, {}, gap_without) - times_.begin();
}

// The latest is only ever replaced, and never written into, so a second name keeps it as it is.
void CheckpointHistory::keep_latest(double seconds) {
  const std::size_t slot = slot_for(seconds);
  const std::filesystem::path from = std::filesystem::canonical(latest_), to = earlier_path_of(latest_, slot);
  std::filesystem::remove(to);
  std::error_code has_no_links;
  std::filesystem::create_hard_link(from, to, has_no_links);
  if (has_no_links) std::filesystem::copy_file(from, to);
  times_[slot] = seconds;
}

void CheckpointHistory::prune() const {
  std::error_code ignored;
  for (std::size_t slot = 0; slot < kEarlierCheckpoints; ++slot) {
    if (!times_[slot]) std::filesystem::remove(earlier_path_of(latest_, slot), ignored);
  }
}

}  // namespace kiln
