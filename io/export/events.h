#pragma once

#include "io/export/formats.h"

namespace kiln {

std::string_view event_word(EventKind kind);

// The formats that list a bake's impacts and other events, for sound and dust.
std::span<const Format> event_formats();

}  // namespace kiln
