#pragma once

#include "io/export/formats.h"

namespace kiln {

// The shot's description, and then a line for each frame.
std::unique_ptr<FrameSink> make_json_sink(AtomicFile& file, const ExportOptions& options);

// For what an observer sees.
std::unique_ptr<ViewSink> make_json_view_sink(AtomicFile& file, const ExportOptions& options);

}  // namespace kiln
