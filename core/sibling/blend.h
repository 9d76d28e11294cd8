#pragma once

#include "core/sibling/sibling.h"

namespace kiln {

// The sample a `share` of the way through a step of `dt` seconds, from those at its two ends. Points move in straight
// lines, which are the paths that were searched for collisions.
SiblingSample blend(const SiblingSample& before, const SiblingSample& after, double share, double dt);

}  // namespace kiln
