#pragma once

#include "core/scene/timing.h"
#include "io/json/json_value.h"

namespace kiln {

// Reads the scene's `time`. What it leaves out keeps its value in `timing`.
void read_timing(const JsonValue& value, Timing& timing);

}  // namespace kiln
