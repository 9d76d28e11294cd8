// The earlier checkpoints of a bake, from which an edited scene goes on. They are a few files with fixed names beside
// the latest checkpoint, whose frames they share. Each tells what it is of, so one that is left over does no harm.
#pragma once

#include <array>
#include <filesystem>
#include <optional>

namespace kiln {

inline constexpr std::size_t kEarlierCheckpoints = 8;

std::filesystem::path earlier_path_of(const std::filesystem::path& checkpoint, std::size_t slot);

// By slot: the simulated seconds of the checkpoint in it, if that is of this bake.
using EarlierTimes = std::array<std::optional<double>, kEarlierCheckpoints>;

class CheckpointHistory {
 public:
  CheckpointHistory(std::filesystem::path latest, const EarlierTimes& times, double shot_seconds);

  // They are spread evenly over the shot.
  bool wants(double seconds) const;

  // Keeps the latest checkpoint, which is at that time, if need be in place of the one that is least missed. Throws
  // std::filesystem::filesystem_error.
  void keep_latest(double seconds);

  // Removes those that are not of this bake.
  void prune() const;

 private:
  std::size_t slot_for(double seconds) const;

  std::filesystem::path latest_;
  EarlierTimes times_;
  double spacing_;  // s
};

}  // namespace kiln
