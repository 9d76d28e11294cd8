#pragma once

#include "io/export/formats.h"

namespace kiln {

// The air as OpenVDB files. If `file` names a sequence, it is itself discarded.
std::unique_ptr<FrameSink> make_vdb_sink(AtomicFile& file, const ExportOptions& options);

}  // namespace kiln
