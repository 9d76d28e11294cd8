#pragma once

#include <span>

#include "core/geometry/render_mesh.h"
#include "io/platform/atomic_file.h"

namespace kiln {

// An OpenEXR image of 32-bit floats, without loss. `texels` are whole rows, from the top.
void write_exr(AtomicFile& file, std::span<const Rgba> texels, std::size_t width);

}  // namespace kiln
