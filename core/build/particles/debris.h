#pragma once

#include "core/build/stages.h"

namespace kiln {

// Adds its shapes to the scene.
DebrisDescription debris_of(const spec::Debris& given, SceneTables& tables, BuildContext& context);

}  // namespace kiln
