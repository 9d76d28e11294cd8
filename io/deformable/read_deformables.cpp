#include "io/scene/object_sections.h"

namespace kiln {

void read_deformables(const SceneFiles& files, SceneContext& /*context*/) {
  for (const JsonValue& section : files.sections("deformables"))
    section.fail("this kiln cannot bake deformables; remove them");
}

std::string digest_of(const DeformableScene& /*scene*/) { return {}; }

schema::Section schema::deformable_section() { return {}; }

}  // namespace kiln
