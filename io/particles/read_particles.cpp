#include "io/scene/object_sections.h"

namespace kiln {

void read_particles(const SceneFiles& files, SceneContext& /*context*/) {
  for (const JsonValue& section : files.sections("particles"))
    section.fail("this kiln cannot bake particles; remove them");
}

std::string digest_of(const ParticleScene& /*scene*/) { return {}; }

schema::Section schema::particle_section() { return {}; }

}  // namespace kiln
