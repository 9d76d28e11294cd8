// The pairs and joints at each node of an island, for work that spreads from body to body.
#pragma once

#include "core/rigid/island/island.h"

namespace kiln {

class NodeLinks {
 public:
  // Lists the pairs that have contacts, and the joints that hold.
  void index(const Island& island);

  std::span<const std::uint32_t> pairs_at(std::uint32_t node) const { return pairs_[node]; }
  std::span<const std::uint32_t> joints_at(std::uint32_t node) const { return joints_[node]; }

 private:
  IndexLists pairs_, joints_;
};

}  // namespace kiln
