#pragma once

#include <string>
#include <unordered_map>

namespace kiln {

// Hands out names, none of them twice.
class UniqueNames {
 public:
  // `wanted` if it is free, or else the first free one of wanted_2, wanted_3 and so on.
  std::string claim(const std::string& wanted) {
    std::string name = wanted;
    while (!last_suffix_.try_emplace(name, 1).second) name = wanted + "_" + std::to_string(++last_suffix_[wanted]);
    return name;
  }

 private:
  std::unordered_map<std::string, int> last_suffix_;
};

}  // namespace kiln
