#include "io/check/advice.h"

#include <set>

#include "core/scene/find_body.h"
#include "core/text/text.h"
#include "io/check/falling_floor.h"

namespace kiln {
namespace {

// 9.81 typed into a scene in centimetres, or 981 into one in metres.
void advise_on_gravity(const SceneDescription& scene, std::vector<Advice>& advice) {
  const double typed = length(scene.gravity);
  for (const LengthUnit unit : {LengthUnit::kMetre, LengthUnit::kCentimetre, LengthUnit::kMillimetre}) {
    if (unit == scene.unit || std::abs(typed * metres_in(unit) - 9.81) > 0.2) continue;
    advice.push_back({"wrong_unit", "gravity is the Earth's in " + std::string(symbol_of(unit)) +
                                        ", but the scene is in " + symbol_of(scene.unit) +
                                        R"(; leave "gravity" out, or change "units")"});
  }
}

}  // namespace

std::optional<std::string> unlikely_size(const Aabb& bounds, LengthUnit unit) {
  constexpr double kLargestProp = 30, kSmallestProp = 0.002;  // m
  const double metres = max_component(bounds.size()) * metres_in(unit);
  if (metres >= kSmallestProp && metres <= kLargestProp) return std::nullopt;
  return "is " + rounded_text(metres) + " m across, which is very " + (metres > 1 ? "large" : "small") +
         R"( for a loose body; if it was modelled in another unit, give its mesh or the scene the right "units")";
}

std::vector<Advice> advise(const LoadedScene& loaded) {
  std::vector<Advice> advice;
  std::set<std::string_view> told;
  for (const MeshUse& use : loaded.meshes) {
    for (const Caveat& caveat : use.caveats) {
      advice.push_back({caveat.kind, caveat.message, find_body(loaded.scene, use.body)});
      told.insert(caveat.message);
    }
  }
  for (const std::string& warning : loaded.warnings) {
    if (!told.contains(warning)) advice.push_back({"input", warning});
  }
  if (const auto floor = find_falling_floor(loaded.scene)) advice.push_back({floor->kind, floor->message, floor->a});
  advise_on_gravity(loaded.scene, advice);
  advise_on_shapes(loaded.scene, advice);
  advise_on_placement(loaded.scene, advice);
  advise_on_deformables(loaded.scene, advice);
  return advice;
}

}  // namespace kiln
