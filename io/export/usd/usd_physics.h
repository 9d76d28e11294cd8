#pragma once

#include "io/export/formats.h"

namespace kiln {

// A settled scene as a UsdPhysics stage, which another engine can go on with. Throws InputError unless the options
// have that scene.
std::unique_ptr<FrameSink> make_usd_physics_sink(AtomicFile& file, const ExportOptions& options);

}  // namespace kiln
