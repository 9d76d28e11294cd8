#pragma once

#include <filesystem>

#include "core/scene/mesh_file.h"

namespace kiln {

inline constexpr std::size_t kLargestMeshFile = std::size_t{4} << 30;
inline constexpr std::size_t kDeepestNodes = 1000;

// Throws InputError, naming the file, if it is missing, empty, damaged, past a limit or has no faces.
MeshFile read_mesh_file(const std::filesystem::path& file, const StageChoice& choice = {});

// Whether the name ends as those of a known mesh format do.
bool is_mesh_file(const std::filesystem::path& file);

// With its dot, and in lower case.
std::string extension_of(const std::filesystem::path& file);

// The shortest decimal that rounds to the float, so that a length saved as 0.1 is 0.1 again.
double widened(float value);

}  // namespace kiln
