// The files in page/, and three.js, which the build embeds.
#pragma once

#include <string_view>

namespace kiln {

struct PageSource {
  std::string_view markup, style, script;
};

extern const PageSource kPreviewSource, kWedgeSource, kObserverSource;
extern const std::string_view kThreeScript;  // with its licence

}  // namespace kiln
