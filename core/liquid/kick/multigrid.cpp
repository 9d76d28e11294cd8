#include "core/liquid/kick/multigrid.h"

#include <numeric>

#include "core/base/cpu_clones.h"

namespace kiln::liquid {
namespace {

// Jacobi's damping, and what makes up for the steps in a correction that is constant on each cell. Both are chosen for
// the fewest iterations on a dam break.
constexpr float kDamping = 0.85F, kOvercorrection = 1.6F;
constexpr std::size_t kFewestCells = 8;  // that no halving is sure to join

CellKey parent_key(CellKey key) {
  return cell_along(key, 0) / 2 + cell_along(key, 1) / 2 * kCellStrides[1] + cell_along(key, 2) / 2 * kCellStrides[2];
}

// `keys` are those of the members' cells.
void group(const std::vector<CellKey>& keys, Multigrid::Level& level) {
  level.children.resize(keys.size());
  level.parents.resize(keys.size());
  std::iota(level.children.begin(), level.children.end(), 0);
  if (!std::ranges::is_sorted(keys))
    std::ranges::stable_sort(level.children, {}, [&](std::uint32_t i) { return keys[i]; });
  level.keys.clear();
  level.starts.clear();
  for (std::uint32_t k = 0; k < keys.size(); ++k) {
    if (k == 0 || keys[level.children[k]] != level.keys.back()) {
      level.keys.push_back(keys[level.children[k]]);
      level.starts.push_back(k);
    }
    level.parents[level.children[k]] = level.keys.size() - 1;
  }
  level.starts.push_back(keys.size());
  for (auto* list : {&level.grounding, &level.diagonal, &level.wanted, &level.solution, &level.scratch})
    list->resize(level.size());
  level.links.resize(level.size());
}

// Galerkin's product. A cell is linked to at most the 26 around it, which their colours tell apart.
void sum_links(const NeighbourLists& links, const std::vector<float>& grounding, Multigrid::Level& level) {
  std::vector<std::uint8_t> colours(level.parents.size());
  parallel_for(level.size(), 4 * kChunk, [&](std::size_t cell) {
    const std::uint8_t colour = colour_of(level.keys[cell]);
    for (const std::uint32_t child : level.children_of(cell)) colours[child] = colour;
  });
  parallel_for(level.size(), kChunk, [&](std::size_t cell) {
    std::array<float, 27> weights{};
    std::array<std::uint32_t, 27> members{};
    float own = 0;
    for (const std::uint32_t child : level.children_of(cell)) {
      own += grounding[child];
      links.for_each(child, [&](std::uint32_t other, float weight) {
        weights[colours[other]] += weight;
        members[colours[other]] = other;
      });
    }
    level.grounding[cell] = own;
    weights[colour_of(level.keys[cell])] = 0;
    std::array<NeighbourBlock, 7> blocks;
    blocks.fill({Int4{} + static_cast<std::int32_t>(cell), Float4{}});
    std::size_t count = 0;
    for (std::size_t colour = 0; colour < weights.size(); ++colour) {
      if (weights[colour] == 0) continue;
      blocks[count / 4].others[count % 4] = static_cast<std::int32_t>(level.parents[members[colour]]);
      blocks[count / 4].weights[count % 4] = weights[colour];
      own += weights[colour];
      ++count;
    }
    level.diagonal[cell] = own;
    level.links.set(cell, std::span(blocks).first((count + 3) / 4));
  });
}

KILN_HOT void find_residuals(Multigrid::Level& level, std::size_t begin, std::size_t end) {
  for (std::size_t i = begin; i < end; ++i) {
    level.scratch[i] =
        level.wanted[i] - level.diagonal[i] * level.solution[i] + level.links.weighted_sum(i, level.solution.data());
  }
}

}  // namespace

void Multigrid::build(const std::vector<CellKey>& keys, const NeighbourLists& links,
                      const std::vector<float>& grounding) {
  levels_.resize(std::max<std::size_t>(levels_.size(), 1));
  group(keys, levels_[0]);
  sum_links(links, grounding, levels_[0]);
  for (depth_ = 1; levels_[depth_ - 1].size() > kFewestCells; ++depth_) {
    levels_.resize(std::max(levels_.size(), depth_ + 1));
    const Level& finer = levels_[depth_ - 1];
    std::vector<CellKey> halved(finer.size());
    std::ranges::transform(finer.keys, halved.begin(), parent_key);
    group(halved, levels_[depth_]);
    sum_links(finer.links, finer.grounding, levels_[depth_]);
  }
}

void Multigrid::cycle(std::size_t depth, const std::vector<float>& finer_residuals) {
  Level& level = levels_[depth];
  const auto find_all_residuals = [&] {
    parallel_chunks(level.size(), kChunk, [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
      find_residuals(level, begin, end);
    });
  };
  parallel_for(level.size(), 4 * kChunk, [&](std::size_t i) {
    float sum = 0;
    for (const std::uint32_t child : level.children_of(i)) sum += finer_residuals[child];
    level.wanted[i] = sum;
    level.solution[i] = kDamping * sum / level.diagonal[i];
  });
  if (depth + 1 < depth_) {
    find_all_residuals();
    cycle(depth + 1, level.scratch);
    const Level& coarser = levels_[depth + 1];
    parallel_for(level.size(), 16 * kChunk,
                 [&](std::size_t i) { level.solution[i] += kOvercorrection * coarser.solution[coarser.parents[i]]; });
  }
  find_all_residuals();
  parallel_for(level.size(), 16 * kChunk,
               [&](std::size_t i) { level.solution[i] += kDamping * level.scratch[i] / level.diagonal[i]; });
}

const std::vector<float>& Multigrid::correct(const std::vector<float>& residuals) {
  cycle(0, residuals);
  return levels_[0].solution;
}

}  // namespace kiln::liquid
