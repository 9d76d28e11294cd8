#pragma once

#include <string>
#include <string_view>

namespace kiln {

std::string base64(std::string_view bytes);

}  // namespace kiln
