#include "core/deformable/linear/domain.h"

#include <numeric>
#include <utility>

namespace kiln {
namespace {

constexpr std::size_t kRowsInABand = 1024;  // that are ordered together; chosen so that their values stay in the cache

// Calls visit(row, column, block) for the blocks below the diagonal, by rising row. The block is a function.
template <class Visit>
KILN_INLINE void for_lower_blocks(const NodeSystem& system, std::size_t begin, std::size_t end, const Visit& visit) {
  auto sheet = system.sheet_blocks.begin();
  for (std::uint32_t row = begin; row < end; ++row) {
    if (NodeSystem::reaches(sheet, system.sheet_blocks, row)) {
      const SparseRows& lower = sheet->lower;
      for (std::uint32_t at = lower.starts[row - sheet->first]; at < lower.starts[row - sheet->first + 1]; ++at)
        visit(row, sheet->first + lower.columns[at], [&] { return sheet->values[at]; });
    }
    for (const NodeSystem::Block& block : system.lower[row])
      visit(row, block.column, [&] { return wide(block.value); });
  }
}

KILN_INLINE Float4 without_specks(const Wide3& v) {
  const Float4 lanes = __builtin_convertvector(v.lanes, Float4);
  const Mask4 is_kept = ((lanes > kFloatFloor) | (lanes < -kFloatFloor)) & Mask4{-1, -1, -1, 0};
  return is_kept ? lanes : Float4{};
}

KILN_INLINE FloatBlock scaled_block(const WideMat3& m) {
  return {{without_specks(m.x), without_specks(m.y), without_specks(m.z)}};
}

}  // namespace

// Level scheduling: a row comes after all that it needs, and among those that need no later ones.
void Domain::order_rows(const NodeSystem& system) {
  const std::size_t count = end - begin;
  levels_.resize(count);
  places_.assign(count, 0);  // for now, the number of blocks in each row
  std::uint32_t top = 0;
  for (std::size_t band = begin; band < end; band += kRowsInABand) {
    const std::size_t band_end = std::min(band + kRowsInABand, end);
    std::fill(levels_.data() + (band - begin), levels_.data() + (band_end - begin), top);
    for_lower_blocks(system, band, band_end, [&](std::uint32_t row, std::uint32_t column, const auto& /*block*/) {
      if (column < begin) return;
      ++places_[row - begin];
      top = std::max(top, levels_[row - begin] = std::max(levels_[row - begin], levels_[column - begin] + 1));
    });
  }
  std::vector<std::uint32_t> firsts(top + 2);
  for (const std::uint32_t level : levels_) ++firsts[level + 1];
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  rows_.resize(count);
  for (std::size_t i = 0; i < count; ++i) rows_[firsts[levels_[i]]++] = begin + i;
  starts_.assign(count + 1, 0);
  for (std::size_t i = 0; i < count; ++i)
    starts_[i + 1] = starts_[i] + std::exchange(places_[rows_[i] - begin], starts_[i]);
}

KILN_HOT void Domain::take(const NodeSystem& system, std::span<const WideMat3> scales) {
  order_rows(system);
  columns_.resize(starts_.back());
  blocks_.resize(starts_.back());
  crossings.clear();
  for_lower_blocks(system, begin, end, [&](std::uint32_t row, std::uint32_t column, const auto& block) {
    const WideMat3 scaled = times_transposed(scales[row] * block(), scales[column]);
    if (column < begin) return crossings.push_back({row, column, scaled_block(scaled)});
    const std::uint32_t at = places_[row - begin]++;
    columns_[at] = column;
    blocks_[at] = scaled_block(scaled * kOverRelaxation);
  });
}

KILN_HOT void Domain::substitute_forward(FloatVector& x) const {
  Float4* const values = x.data();
  const std::uint32_t* const columns = columns_.data();
  const FloatBlock* const blocks = blocks_.data();
  for (std::size_t i = 0, at = 0, count = rows_.size(); i < count; ++i) {
    Float4 sum = values[rows_[i]];
    for (const std::size_t last = starts_[i + 1]; at < last; ++at) sum -= blocks[at].times(values[columns[at]]);
    values[rows_[i]] = sum;
  }
}

KILN_HOT void Domain::substitute_backward(FloatVector& x) const {
  Float4* const values = x.data();
  const std::uint32_t* const columns = columns_.data();
  const FloatBlock* const blocks = blocks_.data();
  for (std::size_t i = rows_.size(), at = blocks_.size(); i-- > 0;) {
    const Float4 own = values[rows_[i]];
    for (const std::size_t first = starts_[i]; at > first; --at)
      values[columns[at - 1]] -= blocks[at - 1].transposed_times(own);
  }
}

}  // namespace kiln
