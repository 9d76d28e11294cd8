// Highway compiles this file once for each instruction set, and picks one when the program runs. A lane is a column of
// a block, so every width does the same arithmetic.
#include "core/base/lane_targets.h"
#include "core/math/panel_product.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/math/panel_product_lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A block's transpose, with its rows filled up to a whole register.
struct alignas(64) PaddedBlock {
  double at[6][8];
};

HWY_INLINE void transpose(const Block6& block, PaddedBlock& out) {
#pragma GCC unroll 6
  for (std::size_t i = 0; i < 6; ++i) {
#pragma GCC unroll 6
    for (std::size_t j = 0; j < 6; ++j) out.at[i][j] = block[j][i];
    out.at[i][6] = out.at[i][7] = 0;
  }
}

// Does the target's columns from `first` on, as many as the tag has lanes. They stay in registers meanwhile.
template <class Tag>
HWY_INLINE void subtract_columns(Tag tag, std::size_t first, const PanelProduct& product, std::size_t row,
                                 const PaddedBlock* rights, Block6& target) {
  constexpr bool kIsMasked = hn::MaxLanes(Tag()) > 6;
  hn::Vec<Tag> sums[6];
#pragma GCC unroll 6
  for (std::size_t i = 0; i < 6; ++i) {
    sums[i] = kIsMasked ? hn::MaskedLoad(hn::FirstN(tag, 6), tag, target[i].data()) : hn::LoadU(tag, &target[i][first]);
  }
  for (std::size_t k = 0; k < product.width; ++k) {
    const Block6& left = product.columns[k][row];
#pragma GCC unroll 6
    for (std::size_t m = 0; m < 6; ++m) {
      const auto right = hn::Load(tag, rights[k].at[m] + first);
#pragma GCC unroll 6
      for (std::size_t i = 0; i < 6; ++i) sums[i] = sums[i] - hn::Set(tag, left[i][m]) * right;
    }
  }
#pragma GCC unroll 6
  for (std::size_t i = 0; i < 6; ++i) {
    kIsMasked ? hn::BlendedStore(sums[i], hn::FirstN(tag, 6), tag, target[i].data())
              : hn::StoreU(sums[i], tag, &target[i][first]);
  }
}

}  // namespace

void subtract_panel(const PanelProduct& product) {
  PaddedBlock rights[kWidestPanel * kWidestPanel];
  for (std::size_t j = 0; j < product.targets; ++j) {
    for (std::size_t k = 0; k < product.width; ++k) transpose(product.columns[k][j], rights[j * product.width + k]);
  }
  const hn::CappedTag<double, 8> wide;
  const hn::CappedTag<double, 2> narrow;
  for (std::size_t i = product.begin; i < product.end; ++i) {
    for (std::size_t j = 0; j < product.targets && j <= i; ++j) {
      const std::uint32_t row = product.rows[i], column = product.rows[j];
      Block6& target =
          i == j ? product.diagonal[column] : product.below[product.column_starts[column + 1] - product.from_end[row]];
      subtract_columns(wide, 0, product, i, rights + j * product.width, target);
      for (std::size_t first = hn::Lanes(wide); first < 6; first += hn::Lanes(narrow))
        subtract_columns(narrow, first, product, i, rights + j * product.width, target);
    }
  }
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(subtract_panel);

void subtract(const PanelProduct& product) { HWY_DYNAMIC_DISPATCH(subtract_panel)(product); }

}  // namespace kiln
#endif
