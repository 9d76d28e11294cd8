// The stages of build_scene. Each has a file of its name, and adds its part to `context`.
#pragma once

#include <deque>

#include "core/build/body_ties.h"
#include "core/build/characters/figure.h"
#include "core/build/collision_groups.h"
#include "core/build/materials.h"
#include "core/build/shapes.h"

namespace kiln {

// What bodies and other objects refer to by name, and share.
struct SceneTables {
  SceneTables(const SceneFiles& files, Assets& assets, BuildContext& context)
      : materials(files, context), meshes(assets, context), shapes(files, meshes, context) {}
  SceneTables(const SceneTables&) = delete;
  SceneTables& operator=(const SceneTables&) = delete;

  MaterialTable materials;
  MeshTable meshes;
  ShapeTable shapes;
  CollisionGroups groups;
  std::deque<Figure> figures;
  std::vector<BodyTies> ties;  // their joints wait for the scene's own
};

// The "glue" of a body's "fracture", which waits until all bodies are known.
struct PendingGlue {
  spec::Field<spec::StrengthOrGlue> glue;
  std::string prefix;  // of the names in its file
  Pose frame;          // of that file
  std::vector<std::string> pieces;
};

void build_settings(const spec::Scene& given, std::optional<double> default_duration, BuildContext& context);

// Bodies are made in the order of their names, so their order in a file changes nothing.
std::vector<PendingGlue> build_bodies(const SceneFiles& files, SceneTables& tables, BuildContext& context);

void build_deformables(const SceneFiles& files, SceneTables& tables, BuildContext& context);
void build_particles(const SceneFiles& files, SceneTables& tables, BuildContext& context);
void build_liquids(const SceneFiles& files, SceneTables& tables, BuildContext& context);
void build_joints_and_springs(const SceneFiles& files, BuildContext& context);
void build_forces(const SceneFiles& files, BuildContext& context);

// Appends the bonds to the scene's joints, in order of their bodies.
void build_glue(const SceneFiles& files, std::span<const PendingGlue> of_fractures, BuildContext& context);

void build_direction(const spec::Scene& given, BuildContext& context);  // targets and replays
void build_outcomes(const spec::Scene& given, BuildContext& context);
void build_settle(const spec::Settle& given, BuildContext& context);

}  // namespace kiln
