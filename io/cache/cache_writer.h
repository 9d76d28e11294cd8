#pragma once

#include "io/export/formats.h"

namespace kiln {

// Streams a bake to a `.kiln` cache, without loss.
std::unique_ptr<FrameSink> make_cache_sink(AtomicFile& file, const ExportOptions& options);

}  // namespace kiln
