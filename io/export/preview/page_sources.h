// The files in page/, which the build embeds.
#pragma once

#include <string_view>

namespace kiln {

extern const std::string_view kPreviewMarkup, kPreviewStyle, kPreviewScript;

}  // namespace kiln
