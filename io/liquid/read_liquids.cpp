#include "io/scene/object_sections.h"

namespace kiln {

void read_liquids(const SceneFiles& files, SceneContext& /*context*/) {
  for (const JsonValue& section : files.sections("liquids")) section.fail("this kiln cannot bake liquids; remove them");
}

std::string digest_of(const LiquidScene& /*scene*/) { return {}; }

schema::Section schema::liquid_section() { return {}; }

}  // namespace kiln
