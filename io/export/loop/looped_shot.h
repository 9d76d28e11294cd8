#pragma once

#include "core/frame/shot.h"
#include "io/export/loop/loop_span.h"

namespace kiln {

// Some motion is in a shot and not in its frames: that of deforming meshes, and of bones that play their animation.
// This is the shot with that motion looped, and with the loop's timing.
Shot looped_shot(Shot shot, const LoopSpan& span);

}  // namespace kiln
