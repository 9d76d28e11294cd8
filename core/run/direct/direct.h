#pragma once

#include "core/run/ordered_scene.h"
#include "core/run/run.h"

namespace kiln {

// Gives a new run the direction in `options`, if there is one. It searches for the nudges that meet the targets, unless
// they are known or will come from a checkpoint.
void direct(const OrderedScene& ordered, const RunOptions& options, Run& run);

}  // namespace kiln
