// Shares groups out among batches, so that no two in a batch, or in twin batches, have a node in common.
#pragma once

#include "core/solver/batch.h"

namespace kiln {

class Batcher {
 public:
  // Sets all of each batch but its lanes of doubles, and returns the number of blocks. Immovable sides and unused lanes
  // get the node `spare`, which stays at rest.
  std::uint32_t fill(const Problem& problem, std::span<const std::uint32_t> groups, std::uint32_t spare,
                     std::vector<Batch>& batches);

 private:
  // The groups of a batch and its twin.
  struct Team {
    std::array<std::uint32_t, 2 * kLanes> groups;
    std::array<std::uint32_t, 4 * kLanes> nodes;
    std::uint32_t size = 0, count = 0;
    GroupKind kind = GroupKind::kContacts;

    bool has_node_of(const Group& group) const;
  };

  void form_teams(const Problem& problem, std::span<const std::uint32_t> groups);

  std::vector<Team> teams_;
};

}  // namespace kiln
