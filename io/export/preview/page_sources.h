// The files in page/, which the build embeds.
#pragma once

#include <string_view>

namespace kiln {

// Where the style and the data go in the markup.
inline constexpr std::string_view kStyleMark = "<!-- style -->", kDataMark = "<!-- data -->";

extern const std::string_view kPreviewMarkup, kPreviewStyle, kPreviewScript;
extern const std::string_view kWedgeMarkup, kWedgeStyle, kWedgeScript;

}  // namespace kiln
