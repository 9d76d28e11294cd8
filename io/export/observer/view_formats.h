// The formats that an observer's view can be written in.
#pragma once

#include "io/export/formats.h"
#include "io/export/observer/view.h"

namespace kiln {

// Throws InputError, with the cause, if the file's format cannot hold a view.
std::unique_ptr<ViewSink> make_view_sink(AtomicFile& file, const ExportOptions& options);

bool holds_whole_view(const std::filesystem::path& path);  // and not only the pivots of its bodies

}  // namespace kiln
