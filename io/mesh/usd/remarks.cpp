#include "io/mesh/usd/remarks.h"

#include "core/text/text.h"

namespace kiln::usd {

std::vector<std::string> Remarks::notes() const {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> notes;
  for (const auto& [remark, prims] : prims_) {
    const std::size_t named = std::min(prims.size(), kMostNamed);
    std::string note = joined(std::vector(prims.begin(), std::next(prims.begin(), static_cast<int>(named))), ", ");
    if (named < prims.size()) note += " and " + std::to_string(prims.size() - named) + " more";
    notes.push_back(note.append(": ").append(remark));
  }
  return notes;
}

}  // namespace kiln::usd
