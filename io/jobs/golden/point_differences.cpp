#include "io/jobs/golden/point_differences.h"

#include "core/text/text.h"

namespace kiln {

std::string unlike_points(const DeformableSample& a, const DeformableSample& b, const BakeLabels& labels) {
  const auto both = [&](std::size_t first, std::size_t second) {
    return counted(static_cast<std::int64_t>(first), "point") + " in " + labels[0] + ", and " + std::to_string(second) +
           " in " + labels[1];
  };
  if (a.splits.size() != b.splits.size()) return "it is torn at " + both(a.splits.size(), b.splits.size());
  if (a.points.size() != b.points.size()) return "it has " + both(a.points.size(), b.points.size());
  const auto [mine, other] = std::ranges::mismatch(a.splits, b.splits);
  return mine == a.splits.end() ? "" : "it is torn in another way at point " + std::to_string(mine->from);
}

std::string unlike_points(const ParticleSample& a, const ParticleSample& b, const BakeLabels& labels) {
  const auto [mine, other] = std::ranges::mismatch(a.ids, b.ids);
  if (mine == a.ids.end() && other == b.ids.end()) return {};
  const bool is_mine = other == b.ids.end() || (mine != a.ids.end() && *mine < *other);
  return "particle " + std::to_string(is_mine ? *mine : *other) + " is in " + labels[is_mine ? 0 : 1] + " only";
}

std::string unlike_details(const DeformableSample& a, const DeformableSample& b, const BakeLabels& labels) {
  if (a.asleep != b.asleep) return "it is asleep in " + labels[a.asleep ? 0 : 1] + " only";
  if (a.pin_force == b.pin_force) return {};
  return "the force on its pins by " + rounded_text(gap_between(a.pin_force, b.pin_force)) + " N";
}

std::string unlike_details(const ParticleSample& a, const ParticleSample& b, const BakeLabels& labels) {
  if (a.temperatures.size() != b.temperatures.size()) {
    return "it has temperatures in " + labels[a.temperatures.empty() ? 1 : 0] + " only";
  }
  if (a.turns.size() != b.turns.size()) return "it is debris in " + labels[a.turns.empty() ? 1 : 0] + " only";
  using List = std::pair<const char*, std::vector<double> ParticleSample::*>;
  for (const auto& [name, list] :
       {List{"width", &ParticleSample::widths}, List{"temperature", &ParticleSample::temperatures},
        List{"age", &ParticleSample::ages}, List{"turn", &ParticleSample::turns}}) {
    const auto [mine, other] = std::ranges::mismatch(a.*list, b.*list);
    if (mine == (a.*list).end()) continue;
    return "particle " + std::to_string(a.ids[mine - (a.*list).begin()]) + ": " + name + " by " +
           rounded_text(std::abs(*mine - *other));
  }
  const bool same_surface = a.surface.vertices == b.surface.vertices && a.surface.triangles == b.surface.triangles;
  return same_surface ? "" : "its surface";
}

}  // namespace kiln
