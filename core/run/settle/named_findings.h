#pragma once

#include "core/run/ordered_scene.h"
#include "core/run/settle/settle.h"

namespace kiln {

// What came of settling an ordered scene, in terms of `named`, the scene that it was made from.
Settled by_name(Settled settled, const SceneOrder& order, const SceneDescription& named);

}  // namespace kiln
