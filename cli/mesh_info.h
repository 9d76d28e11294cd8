#pragma once

#include "cli/description.h"

namespace kiln::cli {

// What `kiln info` says of a mesh file.
FileDescription describe_mesh(const std::string& file);

}  // namespace kiln::cli
