#include "core/coupling/pin_guide.h"

#include "core/rigid/keyframes.h"

namespace kiln {

// A pin's keys move it as they would a kinematic body.
PinGuide guide_for(const SceneDescription& scene) {
  PinGuide guide;
  std::map<const Pin*, BodyDescription> keyed;
  std::vector<BodyInertia> inertias;
  for (const DeformableDescription& deformable : scene.deformables->items) {
    for (const Pin& pin : deformable.pins) {
      keyed[&pin] = {.keys = pin.keys, .interpolation = pin.interpolation};
      for_each_carrier(pin, [&](BodyId id) {
        if (inertias.empty()) inertias = body_inertias(scene);
        guide.placed[id] = keyed_motion(scene.bodies[id], inertias[id], 0, Side::kAfter).pose;
      });
    }
  }
  guide.keyed = [keyed = std::move(keyed)](const Pin& pin, double time) {
    return keyed_motion(keyed.at(&pin), {}, time, Side::kAfter).pose;
  };
  return guide;
}

}  // namespace kiln
