#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <numeric>
#include <vector>

namespace kiln {

// A union-find forest with path halving (Tarjan and van Leeuwen 1984, "Worst-case Analysis of Set Union Algorithms").
// Each set's root is its least item.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t items = 0) { reset(items); }

  void reset(std::size_t items) {
    parents_.resize(items);
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::uint32_t root_of(std::uint32_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  void join(std::uint32_t a, std::uint32_t b) {
    a = root_of(a);
    b = root_of(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

  // The same as `join`, for many threads at once. The roots do not depend on their order.
  void join_shared(std::uint32_t a, std::uint32_t b) {
    const auto parent_of = [&](std::uint32_t item) { return std::atomic_ref(parents_[item]); };
    // The item with the greater parent climbs, until it is a root that can be hung on the other's.
    for (;;) {
      std::uint32_t above_a = parent_of(a).load(std::memory_order_relaxed);
      std::uint32_t above_b = parent_of(b).load(std::memory_order_relaxed);
      if (above_a == above_b) return;
      if (above_a < above_b) {
        std::swap(a, b);
        std::swap(above_a, above_b);
      }
      if (above_a == a) {
        if (parent_of(a).compare_exchange_strong(above_a, above_b, std::memory_order_relaxed)) return;
        continue;
      }
      const std::uint32_t higher = parent_of(above_a).load(std::memory_order_relaxed);
      if (higher != above_a) parent_of(a).store(higher, std::memory_order_relaxed);
      a = higher;
    }
  }

 private:
  std::vector<std::uint32_t> parents_;
};

}  // namespace kiln
