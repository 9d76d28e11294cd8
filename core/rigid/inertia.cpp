#include "core/rigid/inertia.h"

#include "core/geometry/mass_properties.h"

namespace kiln {

std::vector<BodyInertia> body_inertias(const SceneDescription& scene) {
  std::vector<std::optional<MassProperties>> of_shape(scene.shapes.size());
  std::vector<BodyInertia> inertias(scene.bodies.size());
  for (BodyId id = 0; id < scene.bodies.size(); ++id) {
    const BodyDescription& body = scene.bodies[id];
    if (body.type != BodyType::kDynamic && body.release_time == kInfinity) continue;
    std::optional<MassProperties>& shape = of_shape[body.shape];
    if (!shape) shape = mass_properties(scene.shapes[body.shape]);
    const double mass = body.mass.value_or(scene.materials[body.material].density * shape->volume);
    const PrincipalAxes axes = principal_axes(body.inertia.value_or(shape->inertia));
    inertias[id] = {mass,
                    body.inertia ? axes.moments : axes.moments * (mass / shape->volume),
                    {body.centre_of_mass.value_or(shape->centre), axes.rotation}};
  }
  return inertias;
}

}  // namespace kiln
