#include "core/build/build_scene.h"

#include "core/build/counts.h"
#include "core/build/stages.h"

namespace kiln {

BuiltScene build_scene(const spec::Scene& given, Assets& assets, std::optional<double> default_duration,
                       std::span<const std::string> groups) {
  if (!given.include.given() && !given.deformables.given() && !given.particles.given() && !given.liquids.given())
    given.bodies.require();

  BuildContext context;
  build_settings(given, default_duration, context);
  const SceneFiles files(given, assets);
  check_counts(files);

  // Each stage may rely on the parts of the scene that those before it made.
  SceneTables tables(files, assets, context);
  tables.groups.adopt(groups);
  const std::vector<PendingGlue> glue = build_bodies(files, tables, context);
  build_deformables(files, tables, context);
  build_particles(files, tables, context);
  build_liquids(files, tables, context);
  build_joints_and_springs(files, context);
  add_ties(std::move(tables.ties), context.scene);
  build_forces(files, context);
  build_glue(files, glue, context);
  build_direction(given, context);
  build_outcomes(given, context);
  build_settle(*given.settings.settle, context);
  context.groups = tables.groups.names();
  return std::move(static_cast<BuiltScene&>(context));
}

}  // namespace kiln
