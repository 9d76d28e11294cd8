#pragma once

#include "io/export/formats.h"

namespace kiln {

// The formats that list a bake's impacts and other events, for sound and dust.
std::span<const Format> event_formats();

}  // namespace kiln
