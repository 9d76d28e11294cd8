#pragma once

#include "io/export/formats.h"

namespace kiln {

// Binary glTF in metres with y up: a node for each body, shared meshes, and one animation.
std::unique_ptr<FrameSink> make_gltf_sink(AtomicFile& file, const ExportOptions& options);

}  // namespace kiln
