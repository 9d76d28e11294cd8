#pragma once

#include "io/export/formats.h"
#include "io/export/preview/page_writer.h"

namespace kiln {

// One web page that holds the bake and a player for it.
std::unique_ptr<FrameSink> make_preview_sink(AtomicFile& file, const ExportOptions& options);

// Only the elements that hold the bake, for a page that has several.
std::unique_ptr<FrameSink> make_preview_data_sink(AtomicFile& file, const ExportOptions& options);

// For what an observer sees.
std::unique_ptr<ViewSink> make_preview_view_sink(AtomicFile& file, const ExportOptions& options);

}  // namespace kiln
