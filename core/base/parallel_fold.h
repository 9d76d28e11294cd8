#pragma once

#include <vector>

#include "core/base/parallel.h"

namespace kiln {

// Calls add(total, i) for each item, with a total for each chunk that begins as `start`, and then join(total, next)
// over the chunks in their order.
template <class T, class Add, class Join>
T parallel_fold(std::size_t items, std::size_t chunk_size, const T& start, const Add& add, const Join& join) {
  const auto fold = [&](std::size_t begin, std::size_t end) {
    T total = start;
    for (std::size_t i = begin; i < end; ++i) add(total, i);
    return total;
  };
  if (items <= chunk_size) return fold(0, items);
  struct Slot {
    T total;  // a vector of bare bools would share words between threads
  };
  std::vector<Slot> slots(chunk_count(items, chunk_size));
  parallel_chunks(items, chunk_size, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    slots[chunk].total = fold(begin, end);
  });
  for (std::size_t chunk = 1; chunk < slots.size(); ++chunk) join(slots[0].total, slots[chunk].total);
  return slots[0].total;
}

// The greatest of `least` and value_of(i).
template <class ValueOf>
double parallel_max(std::size_t items, std::size_t chunk_size, double least, const ValueOf& value_of) {
  const auto raise = [](double& greatest, double value) { greatest = std::max(greatest, value); };
  return parallel_fold(
      items, chunk_size, least, [&](double& greatest, std::size_t i) { raise(greatest, value_of(i)); }, raise);
}

template <class ValueOf>
double parallel_min(std::size_t items, std::size_t chunk_size, double greatest, const ValueOf& value_of) {
  return -parallel_max(items, chunk_size, -greatest, [&](std::size_t i) { return -value_of(i); });
}

// Whether holds(i) for some item. It is called for all of them.
template <class Holds>
bool parallel_any(std::size_t items, std::size_t chunk_size, const Holds& holds) {
  const auto note = [](bool& any, bool one) { any = any || one; };
  return parallel_fold(
      items, chunk_size, false, [&](bool& any, std::size_t i) { note(any, holds(i)); }, note);
}

}  // namespace kiln
