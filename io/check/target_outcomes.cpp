#include "io/check/target_outcomes.h"

#include "core/text/text.h"

namespace kiln {
namespace {

std::string reason_for(const Target& target, const TargetResult& result, const SceneDescription& scene) {
  if (miss_ratio(target, result.planned) <= 1)
    return "a deformable, particles or a liquid moved the bodies, and the search does not simulate those";
  if (result.chances == 0)
    return "it is not thrown and has no impact before then, so there is nothing to change; give it a velocity or a "
           "drop";
  if (result.planned.is_absent) return "it leaves kill_bounds first; widen them";
  const Vec3& offset = result.planned.offset;
  const double height = dot(offset, target.up);
  if (std::abs(height) > target.within && length(offset - target.up * height) < std::abs(height)) {
    return "the mark is " + rounded_text(std::abs(height)) + " " + symbol_of(scene.unit) +
           (height > 0 ? " lower" : " higher") +
           " than its pivot gets then; check its height and time, or set any_height";
  }
  const std::string undirected =
      result.undirected.is_absent ? "it is lost" : "it is off by " + miss_text(target, result.undirected, scene.unit);
  return "with no change " + undirected + ", and no changes of up to " + rounded_text(100 * target.leeway) + "% in " +
         counted(result.chances, "start or impact", "starts and impacts") +
         R"( got nearer; aim it better, or raise "leeway" or "within")";
}

}  // namespace

std::string miss_text(const Target& target, const TargetMiss& miss, LengthUnit unit) {
  const std::string distance = rounded_text(length(miss.offset)) + " " + symbol_of(unit);
  const std::string angle = rounded_text(length(miss.turn) * 180 / kPi) + " degrees";
  return !target.position ? angle : target.rotation || target.top ? distance + " and " + angle : distance;
}

std::vector<OutcomeResult> target_outcomes(std::span<const Target> targets, const Steering& steering,
                                           const SceneDescription& scene) {
  std::vector<OutcomeResult> outcomes;
  for (std::size_t t = 0; t < targets.size(); ++t) {
    const Target& target = targets[t];
    const TargetResult& result = steering.results[t];
    outcomes.push_back({OutcomeType::kTarget, in_quotes(scene.bodies[target.body].name) + " on its mark at " +
                                                  rounded_text(target.time, 6) + " s"});
    if (miss_ratio(target, result.baked) <= 1) continue;
    std::string nearest = "the nearest miss is " + miss_text(target, result.baked, scene.unit);
    if (target.position) nearest += ", by " + point_text(result.baked.offset) + " from the mark";
    outcomes.back().miss =
        (result.baked.is_absent ? "it is absent" : nearest) + ": " + reason_for(target, result, scene);
  }
  return outcomes;
}

}  // namespace kiln
