// The sections of a scene that describe objects other than rigid bodies. Each has a folder of its own under io/.
#pragma once

#include "io/scene/scene_files.h"
#include "io/schema/schema_parts.h"

namespace kiln {

struct SceneTables;

// They run after the bodies are read, and before the forces.
void read_deformables(const SceneFiles& files, SceneTables& tables, SceneContext& context);
void read_particles(const SceneFiles& files, SceneTables& tables, SceneContext& context);
void read_liquids(const SceneFiles& files, SceneContext& context);

std::string digest_of(const DeformableScene& scene);
std::string digest_of(const ParticleScene& scene);
std::string digest_of(const LiquidScene& scene);

namespace schema {

// What a section adds to the schema.
struct Section {
  Properties top_level, definitions;
};

Section deformable_section();
Section particle_section();
Section liquid_section();

}  // namespace schema
}  // namespace kiln
