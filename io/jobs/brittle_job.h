#pragma once

#include "io/jobs/inputs.h"

namespace kiln {

// Before a bake: gives the inputs the pieces of their brittle bodies, and the log of when those break.
void find_pieces(Inputs& inputs, int threads, const Steering* steering, Listener& listener);

}  // namespace kiln
