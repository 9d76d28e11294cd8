#pragma once

#include "core/scene/timing.h"
#include "io/json/json_value.h"

namespace kiln {

// Reads the scene's `time`. What it leaves out keeps its value in `timing`.
void read_timing(const JsonValue& value, Timing& timing);

// "1001-1050", "1001:1050" or "1001". Nothing if the text is none of these.
std::optional<FrameRange> parse_frame_range(std::string_view text);

}  // namespace kiln
