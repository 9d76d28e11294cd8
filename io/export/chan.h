#pragma once

#include "io/export/formats.h"

namespace kiln {

// One body's pivot, as a line of "frame tx ty tz rx ry rz" for each sample.
std::unique_ptr<FrameSink> make_chan_sink(AtomicFile& file, const ExportOptions& options);

}  // namespace kiln
