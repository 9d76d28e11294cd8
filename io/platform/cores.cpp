#include "io/platform/cores.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

namespace kiln {
namespace {

// With no quota, version 2 says "max" and version 1 says -1.
std::optional<double> quota_in(const std::filesystem::path& group) {
  double quota = 0, period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace

std::optional<double> cpu_quota(const std::filesystem::path& membership, const std::filesystem::path& mount) {
  std::optional<double> tightest;
  std::ifstream lines(membership);
  for (std::string number, controllers, path;
       std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    // A container may see its own group as the root, under the name that it has outside.
    const std::filesystem::path root = controllers.empty() ? mount : mount / "cpu";
    for (std::filesystem::path group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      if (const std::optional<double> quota = quota_in(root / group))
        tightest = std::min(*quota, tightest.value_or(*quota));
      if (group.empty()) break;
    }
  }
  return tightest;
}

int usable_cores() {
  cpu_set_t allowed;
  const long cores =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  const double quota = cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup").value_or(cores);
  return static_cast<int>(std::max(1.0, std::min<double>(cores, std::ceil(quota))));
}

}  // namespace kiln
