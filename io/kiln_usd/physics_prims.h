// What a stage's prims say of physics, as they say it. kiln gives it its meaning.
#pragma once

#include "io/kiln_usd/reading.h"

namespace kiln::usd {

// Null if no prim has anything to do with physics.
Json physics_of(Reading& reading);

}  // namespace kiln::usd
