// The inner loop of BlockCholesky. A panel is a few consecutive columns of the factor that have the same rows (a
// supernode), so that one pass over a later column subtracts them all.
#pragma once

#include "core/math/block_cholesky.h"

namespace kiln {

// So many fit the first-level cache, squared.
inline constexpr std::size_t kWidestPanel = 8;

// A(i, j) -= L(i, k) L(j, k)' for each column k of a panel, with i and j among its rows, and i no less than j.
struct PanelProduct {
  std::array<const Block6*, kWidestPanel> columns{};  // of the panel, each from rows[0] down
  std::size_t width = 0;
  const std::uint32_t* rows = nullptr;
  std::size_t targets = 0;         // j is one of so many first rows, no more than kWidestPanel
  std::size_t begin = 0, end = 0;  // and i one of these

  // A(i, j) is diagonal[j], or else below[column_starts[j + 1] - from_end[i]].
  Block6 *diagonal = nullptr, *below = nullptr;
  const std::uint32_t *column_starts = nullptr, *from_end = nullptr;
};

void subtract(const PanelProduct& product);

}  // namespace kiln
