#pragma once

#include "io/export/formats.h"

namespace kiln {

// One web page that holds the bake and a player for it.
std::unique_ptr<FrameSink> make_preview_sink(AtomicFile& file, const ExportOptions& options);

}  // namespace kiln
