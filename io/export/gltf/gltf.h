#pragma once

#include "io/export/formats.h"

namespace kiln {

// Binary glTF in metres with y up: a node or a bone for each body, and one animation.
std::unique_ptr<FrameSink> make_gltf_sink(AtomicFile& file, const ExportOptions& options);

// The seconds at which each sample plays.
std::vector<float> sample_seconds(const Timing& timing, GltfOrigin origin);

// For what an observer sees.
std::unique_ptr<ViewSink> make_gltf_view_sink(AtomicFile& file, const ExportOptions& options);

}  // namespace kiln
