#include "core/build/bodies/body_traits.h"

#include <map>
#include <utility>

namespace kiln {

void apply_traits(std::span<const BodyTraits> traits, SceneDescription& scene) {
  std::map<double, std::vector<BodyId>> by_factor;
  for (BodyId id = 0; id < traits.size(); ++id) {
    BodyDescription& body = scene.bodies[id];
    if (traits[id].is_trigger)
      scene.triggers.push_back({id, std::exchange(body.groups, 0), std::exchange(body.collides_with, 0)});
    if (traits[id].gravity_factor != 1 && is_ever_dynamic(body)) by_factor[traits[id].gravity_factor].push_back(id);
  }
  for (auto& [factor, bodies] : by_factor) {
    scene.forces.push_back(
        {.effect = Push{.force = scene.gravity * (factor - 1), .per_mass = true}, .bodies = std::move(bodies)});
  }
}

}  // namespace kiln
