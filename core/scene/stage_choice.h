// Which of the things that a USD stage can show is wanted.
#pragma once

#include <string>
#include <vector>

#include "core/scene/keywords.h"

namespace kiln {

enum class Purpose : std::uint8_t { kRender, kProxy };
KILN_WORDS(Purpose, "render", "proxy")

struct StageChoice {
  std::vector<std::string> variants;  // such as "/Set/chair{style=tall}"
  Purpose purpose = Purpose::kRender;

  bool operator==(const StageChoice&) const = default;
};

}  // namespace kiln
