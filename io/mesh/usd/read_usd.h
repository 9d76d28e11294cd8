#pragma once

#include <filesystem>

#include "core/scene/mesh_file.h"

namespace kiln {

bool is_usd_file(const std::filesystem::path& file);  // by its name

// The composed stage, through kiln-usd. Throws InputError, or RunError if that program fails.
MeshFile read_usd(const std::filesystem::path& file, const StageChoice& choice);

}  // namespace kiln
