// Divides a problem for threads. A large one is halved in space again and again. Groups within the two halves of a
// region are solved at the same time, and then those that join the halves. The regions depend on the problem alone, so
// threads change nothing.
#pragma once

#include "core/base/parallel.h"
#include "core/solver/gauss_seidel/batcher.h"

namespace kiln {

class Regions {
 public:
  // Region r has halves 2r and 2r + 1; region 1 is the whole.
  struct alignas(64) Region {
    Batcher batcher;
    std::size_t first_member = 0, end_member = 0;
    std::size_t first_slot = 0, end_slot = 0;  // of a leaf's nodes; none for other regions
    std::size_t first_batch = 0, first_block = 0;
    IterationChange change;
  };

  // Gives each node a slot, with those of a leaf together, and forms each region's teams of up to `lanes` groups.
  void plan(const Problem& problem, std::size_t lanes);

  Region& operator[](std::size_t region) { return regions_[region]; }
  bool is_leaf(std::size_t region) const { return region >= leaf_count_; }
  std::uint32_t node_in(std::size_t slot) const { return places_[slot].node; }

  // Each region has a slot for its immovable sides, in a cache line of its own.
  std::uint32_t spare_slot(std::size_t region) const { return places_.size() + 4 * region; }
  std::size_t slot_count() const { return spare_slot(2 * leaf_count_); }
  std::size_t batch_count() const { return batch_count_; }
  std::size_t block_count() const { return block_count_; }

  // Calls visit(region) for a region's halves, side by side, and then for the region.
  template <class Visit>
  void for_each(const Visit& visit, std::size_t region = 1) const {
    if (!is_leaf(region)) parallel_tasks(2, [&](std::size_t half) { for_each(visit, 2 * region + half); });
    visit(region);
  }

 private:
  struct Place {
    std::array<float, 3> position;
    std::uint32_t node;
  };
  struct Home {
    std::uint32_t slot, leaf;
  };

  void divide(const Problem& problem, std::size_t region, std::size_t first, std::size_t end);
  void share_out_groups(const Problem& problem);

  std::vector<Region> regions_;
  std::size_t leaf_count_ = 1, batch_count_ = 0, block_count_ = 0;
  std::vector<Place> places_;             // by slot
  std::vector<Home> homes_;               // by node
  std::vector<Member> members_, listed_;  // by region, and by group
  std::vector<std::uint32_t> region_of_;  // by group
  std::vector<std::uint64_t> busy_;
};

}  // namespace kiln
