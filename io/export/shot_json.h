// What the JSON frames and the preview both say about a shot.
#pragma once

#include "core/frame/shot.h"
#include "io/export/json_text.h"

namespace kiln {

// Adds the units, the up axis, the timing and the materials.
void describe_shot(JsonObject& into, const Shot& shot);

JsonObject describe_body(const ShotBody& body);

}  // namespace kiln
