// What the JSON frames and the preview both say about a shot.
#pragma once

#include "core/frame/shot.h"
#include "io/json/json_text.h"

namespace kiln {

// Adds the units, the up axis, the timing and the materials.
void describe_shot(JsonLine& into, const Shot& shot);

JsonLine describe_body(const ShotBody& body);

}  // namespace kiln
