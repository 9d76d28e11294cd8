#pragma once

#include "io/export/formats.h"

namespace kiln {

// A point cache of the chosen deformables as one mesh, and that mesh beside it in FILE.pc2.obj. Both are in metres with
// y up, which is what importers take an OBJ to be.
std::unique_ptr<FrameSink> make_pc2_sink(AtomicFile& file, const ExportOptions& options);

}  // namespace kiln
