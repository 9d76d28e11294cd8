#pragma once

#include "io/export/usd/usda_writer.h"

namespace kiln {

using PrimPath = std::vector<std::string>;  // the prim's name, after those of its ancestors

// The `over` prims that are open, in a layer that visits its paths in sorted order.
class OpenOvers {
 public:
  explicit OpenOvers(UsdaWriter& layer) : layer_(layer) {}

  // Closes and opens prims until those of `path` are the open ones. The last gets the metadata.
  void move_to(const PrimPath& path, std::span<const std::string> metadata = {}) {
    const std::size_t shared = std::ranges::mismatch(open_, path).in2 - path.begin();
    for (std::size_t depth = open_.size(); depth > shared; --depth) layer_.close();
    for (std::size_t depth = shared; depth < path.size(); ++depth)
      layer_.open_prim("over", path[depth], metadata.first(depth + 1 == path.size() ? metadata.size() : 0));
    open_ = path;
  }

  void note_opened(const std::string& name) { open_.push_back(name); }  // by someone else

 private:
  UsdaWriter& layer_;
  PrimPath open_;
};

}  // namespace kiln
