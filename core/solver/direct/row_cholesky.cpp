#include "core/solver/direct/row_cholesky.h"

#include "core/base/ids.h"

namespace kiln {
namespace {

// The inverse of the lower factor of `m`, if all three pivots are above their floors. It eliminates without dividing,
// so that the three roots do not wait for each other.
inline bool invert_whole_factor(WideMat3& m, const Vec3& floor) {
  const double first = m.x[0], xy = m.y[0], xz = m.z[0];
  const double yy = first * m.y[1] - xy * xy;  // the second pivot, times the first
  const double yz = first * m.z[1] - xy * xz, zz = first * m.z[2] - xz * xz;
  const double last = yy * zz - yz * yz, both = first * yy;  // the third pivot is their ratio
  if (!(first > floor.x && yy > first * floor.y && last > both * floor.z)) return false;
  const Wide3 scales{1 / Wide3::Double4{std::sqrt(first), std::sqrt(both), std::sqrt(both * last), 1}};
  m = {times(wide(1, -xy, xy * yz - xz * yy), scales), times(wide(0, first, -yz * first), scales),
       times(wide(0, 0, both), scales)};
  return true;
}

// The same over some of the rows, with the strongest pivot first, so that the weakest rows are the ones dropped.
[[gnu::noinline]] Mat3 invert_pivoted_factor(Mat3 m, const Vec3& scale, double least_pivot, RowMask& used) {
  Mat3 basis = kIdentity, inverse;
  RowMask waiting = used;
  used = 0;
  while (waiting != 0) {
    int best = -1;
    for (int k = 0; k < 3; ++k) {
      if ((waiting >> k & 1) == 0 || !(m.column(k)[k] > least_pivot * scale[k])) continue;
      if (best < 0 || m.column(k)[k] > m.column(best)[best]) best = k;
    }
    if (best < 0) break;
    waiting &= ~(1 << best);
    used |= 1 << best;
    const double shrink = 1 / std::sqrt(m.column(best)[best]);
    const Vec3 row = m.column(best) * shrink;
    inverse.column(best) = basis.column(best) * shrink;
    basis = basis - outer(inverse.column(best), row);
    m = m - outer(row, row);
  }
  return transposed(inverse);
}

}  // namespace

bool RowCholesky::analyse(std::span<const RowEnds> ends, std::size_t bodies) {
  ends_.assign(ends.begin(), ends.end());
  const std::size_t budget = 50'000 + 200 * ends.size();  // products of blocks
  if (!find_couplings(bodies, budget) || !find_fill(budget)) return false;

  for (Coupling& coupling : couplings_) coupling.entry = entry_at(coupling.first, coupling.second);
  targets_.clear();
  for (std::size_t row = 0; row < ends_.size(); ++row) {
    for (std::uint32_t i = row_starts_[row]; i < row_starts_[row + 1]; ++i) {
      for (std::uint32_t j = i + 1; j < row_starts_[row + 1]; ++j)
        targets_.push_back(entry_at(columns_[i], columns_[j]));
    }
  }
  diagonal_.resize(ends_.size());
  scale_.resize(ends_.size());
  sparse_side_.resize(ends_.size());
  below_.resize(columns_.size());
  return true;
}

// In rising order of `first`.
bool RowCholesky::find_couplings(std::size_t bodies, std::size_t budget) {
  first_.assign(bodies, kNone);
  next_.resize(2 * ends_.size());
  couplings_.clear();
  for (std::uint32_t slot = next_.size(); slot-- > 0;) {
    const std::uint32_t body = ends_[slot / 2][slot % 2];
    if (body == kNone) continue;
    for (std::uint32_t other = first_[body]; other != kNone; other = next_[other]) {
      couplings_.push_back(
          {slot / 2, other / 2, 0, static_cast<std::uint8_t>(slot % 2), static_cast<std::uint8_t>(other % 2)});
    }
    if (couplings_.size() > budget) return false;
    next_[slot] = first_[body];
    first_[body] = slot;
  }
  std::ranges::reverse(couplings_);
  return true;
}

// A row of the factor has the columns of the matrix's row, and those of its children in the elimination tree.
bool RowCholesky::find_fill(std::size_t budget) {
  first_.assign(ends_.size(), kNone);
  row_starts_.assign(1, 0);
  columns_.clear();
  std::size_t work = 0;
  auto coupling = couplings_.begin();
  for (std::uint32_t row = 0; row < ends_.size(); ++row) {
    for (; coupling != couplings_.end() && coupling->first == row; ++coupling) columns_.push_back(coupling->second);
    for (std::uint32_t child = first_[row]; child != kNone; child = next_[child]) {
      for (std::uint32_t i = row_starts_[child] + 1; i < row_starts_[child + 1]; ++i) columns_.push_back(+columns_[i]);
    }
    const auto start = columns_.begin() + row_starts_[row];
    std::sort(start, columns_.end());
    columns_.erase(std::unique(start, columns_.end()), columns_.end());
    row_starts_.push_back(columns_.size());

    const std::size_t count = row_starts_[row + 1] - row_starts_[row];
    work += count * (count + 1) / 2;
    if (work > budget) return false;
    if (count == 0) continue;
    const std::uint32_t parent = columns_[row_starts_[row]];
    next_[row] = first_[parent];
    first_[parent] = row;
  }
  return true;
}

std::uint32_t RowCholesky::entry_at(std::uint32_t row, std::uint32_t column) const {
  const auto begin = columns_.begin();
  return std::lower_bound(begin + row_starts_[row], begin + row_starts_[row + 1], column) - begin;
}

KILN_HOT void RowCholesky::clear_below() {
  for (WideMat3& entry : below_) entry = {};
}

KILN_HOT void RowCholesky::factorise(std::span<RowMask> used, double least_pivot) {
  // Natural order is safe where no pivot comes near to being dropped.
  const double comfortable = least_pivot > 0 ? 1e-4 : 0;
  for (std::size_t row = 0; row < used.size() && least_pivot > 0; ++row) scale_[row] = diagonal_of(diagonal_[row]);
  const std::uint32_t *target = targets_.data(), *starts = row_starts_.data(), *columns = columns_.data();
  WideMat3 *const diagonal = diagonal_.data(), *const below = below_.data();
  for (std::size_t row = 0; row < used.size(); ++row) {
    const Vec3 scale = least_pivot > 0 ? scale_[row] : Vec3{};
    if (used[row] != kAllRows || !invert_whole_factor(diagonal[row], scale * comfortable))
      diagonal[row] = wide(invert_pivoted_factor(narrow(diagonal[row]), scale, least_pivot, used[row]));
    const std::uint32_t begin = starts[row], end = starts[row + 1];
    for (std::uint32_t i = begin; i < end; ++i) {
      const WideMat3 entry = times_transposed(below[i], diagonal[row]);
      below[i] = entry;
      diagonal[columns[i]] = diagonal[columns[i]] - times_transposed(entry, entry);
    }
    for (std::uint32_t i = begin; i + 1 < end; ++i) {
      for (std::uint32_t j = i + 1; j < end; ++j, ++target)
        below[*target] = below[*target] - times_transposed(below[j], below[i]);
    }
  }
}

// A row's columns all lie on its way to the root, which goes by the first of each.
KILN_HOT void RowCholesky::forward_sparse(RowEnds starts, std::vector<Term>& terms) {
  for (std::uint32_t row = 0; (row = std::min(starts[0], starts[1])) != kNone;) {
    const WideMat3 value = diagonal_[row] * sparse_side_[row];
    sparse_side_[row] = {};
    terms.push_back({row, value});
    const std::uint32_t begin = row_starts_[row], end = row_starts_[row + 1];
    for (std::uint32_t i = begin; i < end; ++i)
      sparse_side_[columns_[i]] = sparse_side_[columns_[i]] - below_[i] * value;
    for (std::uint32_t& start : starts) {
      if (start == row) start = begin < end ? columns_[begin] : kNone;
    }
  }
}

KILN_HOT void RowCholesky::forward(std::span<Wide3> x) const {
  for (std::size_t row = 0, i = 0; row < x.size(); ++row) {
    const Wide3 value = diagonal_[row] * x[row];
    x[row] = value;
    for (; i < row_starts_[row + 1]; ++i) x[columns_[i]] -= below_[i] * value;
  }
}

KILN_HOT void RowCholesky::backward(std::span<Wide3> x) const {
  for (std::size_t row = x.size(); row-- > 0;) {
    Wide3 value = x[row];
    for (std::uint32_t i = row_starts_[row]; i < row_starts_[row + 1]; ++i)
      value -= transposed(below_[i]) * x[columns_[i]];
    x[row] = transposed(diagonal_[row]) * value;
  }
}

}  // namespace kiln
