// OBJ, STL and PLY are often typed or written by scripts, and have no checksum. Assimp misreads some of what people
// save and takes a cut-off file for a whole one, so their bytes are checked and tidied before it sees them.
#pragma once

#include <string>

namespace kiln {

// These throw InputError, naming `file`.
std::string tidy_obj(std::string bytes, const std::string& file);
std::string tidy_stl(std::string bytes, const std::string& file);
std::string tidy_ply(std::string bytes, const std::string& file);

}  // namespace kiln
