// A parallel loop over elements that add to their points. Chunks of one colour share no point, and the colours take
// turns, so the sums do not depend on the number of threads.
#pragma once

#include <bit>
#include <vector>

#include "core/base/parallel.h"

namespace kiln {

class ColouredChunks {
 public:
  static constexpr std::size_t kSize = 192;  // in packs of four; chosen as a trade between overhead and balance

  ColouredChunks() = default;

  // Each pack has `points`: for each corner, those of its four lanes.
  template <class Pack>
  ColouredChunks(const std::vector<Pack>& packs, std::size_t points) : packs_(packs.size()) {
    std::vector<std::uint32_t> used(points);  // a bit for each colour that a point has
    for (std::size_t chunk = 0; chunk < chunk_count(packs_, kSize); ++chunk) {
      const auto for_points = [&](const auto& visit) {
        for (std::size_t pack = chunk * kSize; pack < std::min(packs_, (chunk + 1) * kSize); ++pack) {
          for (const auto& corner : packs[pack].points) {
            for (const std::uint32_t point : corner) visit(used[point]);
          }
        }
      };
      std::uint32_t taken = 0;
      for_points([&](std::uint32_t colours) { taken |= colours; });
      // When the bits run out, as they may for a mesh in no order, a chunk has a colour of its own.
      const std::size_t colour = ~taken != 0 ? std::countr_one(taken) : colours_.size();
      if (~taken != 0) for_points([&](std::uint32_t& colours) { colours |= 1U << colour; });
      if (colour == colours_.size()) colours_.emplace_back();
      colours_[colour].push_back(chunk);
    }
  }

  // Calls task(begin, end) for ranges of packs.
  template <class Task>
  void run(const Task& task) const {
    for (const std::vector<std::size_t>& chunks : colours_) {
      parallel_tasks(chunks.size(),
                     [&](std::size_t i) { task(chunks[i] * kSize, std::min(packs_, (chunks[i] + 1) * kSize)); });
    }
  }

 private:
  std::size_t packs_ = 0;
  std::vector<std::vector<std::size_t>> colours_;
};

// The sum of task(begin, end) over such ranges, for a task that writes only to its own packs.
template <class Task>
double sum_over_packs(std::size_t packs, const Task& task) {
  std::vector<double> sums(chunk_count(packs, ColouredChunks::kSize));
  parallel_chunks(packs, ColouredChunks::kSize,
                  [&](std::size_t chunk, std::size_t begin, std::size_t end) { sums[chunk] = task(begin, end); });
  double sum = 0;
  for (const double own : sums) sum += own;
  return sum;
}

}  // namespace kiln
