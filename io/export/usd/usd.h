#pragma once

#include "io/export/formats.h"

namespace kiln {

// A USD layer, text or binary, in the shot's own unit and axes, laid out as ExportOptions::usd_layout says.
std::unique_ptr<FrameSink> make_usd_sink(AtomicFile& file, const ExportOptions& options);

// For what an observer sees.
std::unique_ptr<ViewSink> make_usd_view_sink(AtomicFile& file, const ExportOptions& options);

}  // namespace kiln
