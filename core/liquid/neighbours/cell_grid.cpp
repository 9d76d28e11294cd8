#include "core/liquid/neighbours/cell_grid.h"

namespace kiln::liquid {

// A merge sort, so that all but its last round run in parallel.
void sort_in_parallel(KeyOrder& order) {
  constexpr std::size_t kRun = 8 * kChunk;
  const std::size_t count = order.size();
  const auto at = [count](KeyOrder& list, std::size_t i) { return list.data() + std::min(i, count); };
  parallel_chunks(count, kRun, [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
    std::stable_sort(at(order, begin), at(order, end));
  });
  KeyOrder merged_runs(count);
  for (std::size_t run = kRun; run < count; run *= 2) {
    parallel_chunks(count, 2 * run, [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
      std::merge(at(order, begin), at(order, begin + run), at(order, begin + run), at(order, end),
                 at(merged_runs, begin));
    });
    order.swap(merged_runs);
  }
}

void sort_into_cells(Particles& particles, double cell_size, std::vector<CellKey>& keys) {
  const std::size_t count = particles.size();
  KeyOrder order(count);
  parallel_for(count, 8 * kChunk, [&](std::size_t i) {
    order[i] = {cell_key(particles[i].position * (1 / cell_size)), i};
  });
  sort_in_parallel(order);
  keys.resize(count);
  parallel_for(count, 16 * kChunk, [&](std::size_t i) { keys[i] = order[i].first; });
  // In place, one cycle of the permutation at a time, since a copy would be a large part of all the memory.
  for (std::uint32_t first = 0; first < count; ++first) {
    if (order[first].second == first) continue;
    const Particle held = particles[first];
    std::uint32_t to = first;
    for (std::uint32_t from = 0; (from = std::exchange(order[to].second, to)) != first; to = from)
      particles[to] = particles[from];
    particles[to] = held;
  }
}

}  // namespace kiln::liquid
