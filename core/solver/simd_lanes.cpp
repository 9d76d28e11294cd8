// It is dispatched as the solver is, so that the target that it names is the one that runs.
#include "core/solver/lane_targets.h"
#include "core/solver/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/solver/simd_lanes.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {

std::int64_t own_target() { return HWY_TARGET; }

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {
namespace {

std::string target_name(std::int64_t target) {
  std::string name = hwy::TargetName(target);
  for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return name;
}

// Highway forgets what the CPU has once a target is forced.
const std::vector<std::int64_t>& cpu_targets() {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

}  // namespace

HWY_EXPORT(own_target);

std::vector<std::string> simd_targets() {
  std::vector<std::string> names;
  for (const std::int64_t target : cpu_targets()) names.push_back(target_name(target));
  return names;
}

bool use_simd_target(std::string_view name) {
  for (const std::int64_t target : cpu_targets()) {
    if (target_name(target) != name) continue;
    hwy::SetSupportedTargetsForTest(target);
    return true;
  }
  return false;
}

std::string simd_target_in_use() { return target_name(HWY_DYNAMIC_DISPATCH(own_target)()); }

}  // namespace kiln
#endif
