#pragma once

#include "io/kiln_usd/reading.h"

namespace kiln::usd {

// Parents first, and the first stands for the stage. Every active prim that can be placed or can group others has one,
// shown or not, and so has every instance's copy of it, every point of an instancer and every joint of a skeleton.
Json nodes_of(Reading& reading);

}  // namespace kiln::usd
