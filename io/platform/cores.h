// How many threads are worth running.
#pragma once

#include <filesystem>
#include <optional>

namespace kiln {

// The cores that this process may run on, or fewer if a container or a farm gives it less time than they have.
int usable_cores();

// In cores: the tightest quota of the control groups in `membership`, which is as /proc/self/cgroup, and of those above
// them. Groups of both versions are found under `mount`.
std::optional<double> cpu_quota(const std::filesystem::path& membership, const std::filesystem::path& mount);

}  // namespace kiln
