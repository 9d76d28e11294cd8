#pragma once

#include <string>

namespace kiln::cli {

// What `kiln info` says of a mesh file.
std::string describe_mesh(const std::string& file);

}  // namespace kiln::cli
