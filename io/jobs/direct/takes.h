// Reads the caches that a scene replays.
#pragma once

#include "io/jobs/inputs.h"

namespace kiln {

// Makes the scene's replayed bodies follow their caches. Throws InputError, by body, at a cache that does not fit.
void load_takes(Inputs& inputs);

}  // namespace kiln
