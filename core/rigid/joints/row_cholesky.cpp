#include "core/rigid/joints/row_cholesky.h"

#include "core/base/ids.h"

namespace kiln {
namespace {

constexpr RowMask kAllRows = 7;

// The inverse of the upper factor of `m`, if all three pivots are above their floors.
bool invert_whole_factor(const Mat3& m, const Vec3& floor, Mat3& inverse) {
  const double xy = m.y.x / m.x.x, xz = m.z.x / m.x.x;
  const double second = m.y.y - xy * m.y.x, coupling = m.z.y - xy * m.z.x, yz = coupling / second;
  const double third = m.z.z - xz * m.z.x - yz * coupling;
  if (!(m.x.x > floor.x && second > floor.y && third > floor.z)) return false;
  inverse = {kUnitX * (1 / std::sqrt(m.x.x)), Vec3{-xy, 1, 0} * (1 / std::sqrt(second)),
             Vec3{xy * yz - xz, -yz, 1} * (1 / std::sqrt(third))};
  return true;
}

// The same over some of the rows, with the strongest pivot first, so that the weakest rows are the ones dropped.
Mat3 invert_pivoted_factor(Mat3 m, const Vec3& scale, double least_pivot, RowMask& used) {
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
  return inverse;
}

}  // namespace

bool RowCholesky::analyse(std::span<const BodyPair> ends, std::size_t bodies) {
  if (std::ranges::equal(ends, ends_)) return sparse_;
  ends_.assign(ends.begin(), ends.end());
  const std::size_t budget = 50'000 + 200 * ends.size();  // products of blocks
  sparse_ = find_couplings(bodies, budget) && find_fill(budget);
  if (!sparse_) return false;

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
  above_.resize(columns_.size());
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

void RowCholesky::clear_above() { std::ranges::fill(above_, Mat3{}); }

void RowCholesky::factorise(std::span<RowMask> used, double least_pivot) {
  // Natural order is safe where no pivot comes near to being dropped.
  const double comfortable = least_pivot > 0 ? 1e-4 : 0;
  for (std::size_t row = 0; row < used.size(); ++row)
    scale_[row] = {diagonal_[row].x.x, diagonal_[row].y.y, diagonal_[row].z.z};
  const std::uint32_t* target = targets_.data();
  for (std::size_t row = 0; row < used.size(); ++row) {
    Mat3 inverse;
    if (used[row] != kAllRows || !invert_whole_factor(diagonal_[row], scale_[row] * comfortable, inverse)) {
      inverse = invert_pivoted_factor(diagonal_[row], scale_[row], least_pivot, used[row]);
    }
    diagonal_[row] = inverse;
    const std::uint32_t begin = row_starts_[row], end = row_starts_[row + 1];
    for (std::uint32_t i = begin; i < end; ++i) above_[i] = transposed_times(inverse, above_[i]);
    for (std::uint32_t i = begin; i < end; ++i) {
      diagonal_[columns_[i]] = diagonal_[columns_[i]] - transposed_times(above_[i], above_[i]);
      for (std::uint32_t j = i + 1; j < end; ++j, ++target) {
        above_[*target] = above_[*target] - transposed_times(above_[i], above_[j]);
      }
    }
  }
}

void RowCholesky::solve(std::span<Vec3> x) const {
  for (std::size_t row = 0; row < x.size(); ++row) {
    const Vec3 value = x[row] = transposed_times(diagonal_[row], x[row]);
    for (std::uint32_t i = row_starts_[row]; i < row_starts_[row + 1]; ++i) {
      x[columns_[i]] -= transposed_times(above_[i], value);
    }
  }
  for (std::size_t row = x.size(); row-- > 0;) {
    Vec3 value = x[row];
    for (std::uint32_t i = row_starts_[row]; i < row_starts_[row + 1]; ++i) value -= above_[i] * x[columns_[i]];
    x[row] = diagonal_[row] * value;
  }
}

}  // namespace kiln
