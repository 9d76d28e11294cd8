#include "core/run/liquid_probe.h"

#include "core/coupling/liquid_subsystem.h"
#include "core/liquid/fields.h"
#include "core/run/direct/direct.h"
#include "core/run/ordered_scene.h"
#include "core/run/run.h"

namespace kiln {
namespace {

std::vector<Obstacle> bodies_as_they_stand(const State& state) {
  std::vector<Obstacle> obstacles;
  for (BodyId id = 0; id < state.bodies.size(); ++id) {
    const BodyState& body = state.bodies[id];
    if (body.role != Role::kAbsent)
      obstacles.push_back({id, state.placements[id].collider, body.motion.pose, body.motion.pose});
  }
  return obstacles;
}

}  // namespace

Report probe_liquids(const SceneDescription& scene, const RunOptions& options, const FieldsVisitor& visit) {
  Report report;
  run_with_threads(options.threads, [&] {
    const std::int64_t samples = sample_count(scene.timing);
    const OrderedScene ordered(scene);
    const RunOptions ordered_options = with_start(options, ordered.by_place()(options.start));
    Run run(ordered.scene(), ordered_options, sample_time(scene.timing, samples - 1).simulation_time);
    direct(ordered, options, run);
    const LiquidSubsystem* subsystem = nullptr;
    for (const Subsystem* member : run.subsystems().members()) {
      if (subsystem == nullptr) subsystem = dynamic_cast<const LiquidSubsystem*>(member);
    }
    const liquid::Liquids& liquids = subsystem->liquids();
    liquid::Fields fields(ordered.scene());
    for (std::int64_t sample = 0; sample < samples; ++sample) {
      const SampleTime when = sample_time(scene.timing, sample);
      while (run.state().time + run.model().step / 2 < when.simulation_time) {
        run.step();
        if (liquids.state().clock.elapsed <= run.model().step) fields.add_kick(liquids.particles());
      }
      fields.set_present(liquids.particles(), bodies_as_they_stand(run.state()));
      visit(when, fields);
    }
    report = ordered.by_name()(run.finish());
  });
  return report;
}

}  // namespace kiln
