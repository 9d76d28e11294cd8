#pragma once

#include "io/export/formats.h"

namespace kiln {

// A vertex animation texture as OpenEXR, and beside it a GLB with the mesh that shaders/vat.glsl moves by it.
std::unique_ptr<FrameSink> make_vat_sink(AtomicFile& file, const ExportOptions& options);

}  // namespace kiln
