#include "core/world/vessels.h"

#include "core/base/parallel.h"
#include "core/rigid/flight/flotation.h"

namespace kiln {

void flood_vessels(const Model& model, State& state) {
  Flotation& flotation = model.free_motion.flotation();
  if (flotation.vessels() == 0) return;
  state.wet_vertices.resize(flotation.vessels());
  parallel_for(flotation.vessels(), 8, [&](std::size_t vessel) {
    const BodyState& body = state.bodies[flotation.body_of(vessel)];
    const std::optional<Pose> pose = body.role == Role::kAbsent ? std::nullopt : std::optional(body.motion.pose);
    flotation.flood(vessel, pose, state.time + model.instant(), state.wet_vertices[vessel]);
  });

  flotation.clear_shelters();
  if (state.awake.empty()) return;
  for (std::size_t vessel = 0; vessel < flotation.vessels(); ++vessel) {
    if (!flotation.has_dry_basin(vessel)) continue;
    state.broad_phase.for_neighbours(flotation.body_of(vessel), [&](BodyId cargo) {
      const BodyState& body = state.bodies[cargo];
      if (model.inertias[cargo].mass > 0)
        flotation.shelter_if_inside(vessel, cargo, body.motion.pose, model.bodies[cargo].collider->size);
    });
  }
}

}  // namespace kiln
