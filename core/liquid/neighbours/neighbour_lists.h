// Each particle's neighbours, in blocks of four for SIMD. A link is one entry of such a list, and has a weight, so the
// lists are also a sparse matrix.
#pragma once

#include <array>
#include <span>

#include "core/liquid/kernel.h"
#include "core/liquid/neighbours/cell_grid.h"

namespace kiln::liquid {

// A lane that is spare, or has been cut, links the particle to itself with no weight.
struct NeighbourBlock {
  Int4 others;
  Float4 weights;
};

class NeighbourLists {
 public:
  void resize(std::size_t particles) { chunks_.resize(chunk_count(particles, kChunk)); }

  // For one chunk of particles that are sorted into cells as wide as the kernel's support. The weights are left at 0.
  void find(std::size_t chunk, const std::vector<Place>& places, const std::vector<CellKey>& keys);

  // Another way to fill them: each particle of a chunk in turn.
  void set(std::size_t particle, std::span<const NeighbourBlock> blocks);

  std::span<NeighbourBlock> of(std::size_t particle) {
    return blocks_of(chunks_[particle / kChunk], particle % kChunk);
  }
  std::span<const NeighbourBlock> of(std::size_t particle) const {
    return blocks_of(chunks_[particle / kChunk], particle % kChunk);
  }

  // The sum of each link's weight times the value at its other end.
  float weighted_sum(std::size_t particle, const float* values) const {
    Float4 sum{};
    for (const NeighbourBlock& block : of(particle)) sum += block.weights * gather(values, block.others);
    return lane_sum(sum);
  }

  // Calls visit(other, weight) for each link, one at a time.
  template <class Visit>
  void for_each(std::size_t particle, const Visit& visit) const {
    for (const NeighbourBlock& block : of(particle)) {
      for (int lane = 0; lane < 4; ++lane) visit(static_cast<std::uint32_t>(block.others[lane]), block.weights[lane]);
    }
  }

  // Removes a link in both directions, before the weights are set.
  void cut(std::uint32_t first, std::uint32_t second);

 private:
  struct Chunk {
    std::vector<NeighbourBlock> blocks;
    std::array<std::uint32_t, kChunk + 1> starts{};
  };

  static auto blocks_of(auto& chunk, std::size_t i) -> decltype(std::span(chunk.blocks)) {
    return {chunk.blocks.data() + chunk.starts[i], chunk.blocks.data() + chunk.starts[i + 1]};
  }

  std::vector<Chunk> chunks_;
};

}  // namespace kiln::liquid
