#pragma once

#include "io/export/formats.h"

namespace kiln {

// For shot.ply: shot.NAME.0001.ply and so on for each chosen set of particles or liquid, and shot.NAME_surface.0001.ply
// for a liquid's surface. shot.ply itself has no points, and lists the sequences.
std::unique_ptr<FrameSink> make_ply_sink(AtomicFile& file, const ExportOptions& options);

}  // namespace kiln
