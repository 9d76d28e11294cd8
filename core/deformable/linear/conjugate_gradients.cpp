#include "core/deformable/linear/conjugate_gradients.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/base/parallel.h"

namespace kiln {
namespace {

// The bounds on the relative error in energy of an inexact Newton step. Chosen as a trade between iterations here and
// iterations of Newton's method. Any looser, and what spins gains energy.
constexpr double kLoosestShare = 1e-2, kTightestShare = 1e-3;

// Chosen as trades between the work for each thread and a weaker preconditioner.
constexpr std::size_t kLeastDomain = 3000;  // nodes
constexpr double kMostCrossings = 0.1;      // of the blocks

// The inverse of the Cholesky factor.
Mat3 inverse_root(const Mat3& m) {
  const auto pivot = [](double left, double whole) { return 1 / std::sqrt(std::max(left, 1e-14 * whole)); };
  const double a = pivot(m.x.x, m.x.x), yx = m.x.y * a, zx = m.x.z * a;
  const double b = pivot(m.y.y - yx * yx, m.y.y), zy = (m.y.z - zx * yx) * b;
  const double c = pivot(m.z.z - zx * zx - zy * zy, m.z.z);
  return {{a, -yx * a * b, (yx * zy * b - zx) * a * c}, {0, b, -zy * b * c}, {0, 0, c}};
}

double sum_of_lanes(Float4 v) { return static_cast<double>(v[0]) + v[1] + v[2]; }

// The fraction of the blocks that would be between domains of this size.
double crossing_share(const NodeSystem& system, std::size_t size) {
  double blocks = 1, crossings = 0;
  auto sheet = system.sheet_blocks.begin();
  for (std::size_t row = 0; row < system.lower.size(); row += 7) {  // a sample is enough
    const auto count = [&, begin = row / size * size](std::size_t column) {
      blocks += 1;
      crossings += column < begin ? 1 : 0;
    };
    for (const NodeSystem::Block& block : system.lower[row]) count(block.column);
    if (!NodeSystem::reaches(sheet, system.sheet_blocks, row)) continue;
    for (std::uint32_t at = sheet->lower.starts[row - sheet->first]; at < sheet->lower.starts[row - sheet->first + 1];
         ++at)
      count(sheet->first + sheet->lower.columns[at]);
  }
  return crossings / blocks;
}

}  // namespace

void ConjugateGradients::divide(const NodeSystem& system) {
  const std::size_t nodes = system.diagonal.size();
  std::size_t count = std::bit_floor(std::max<std::size_t>(nodes / kLeastDomain, 1));
  while (count > 1 && crossing_share(system, chunk_count(nodes, count)) > kMostCrossings) count /= 2;
  domains_.resize(count);
  for (std::size_t d = 0, size = chunk_count(nodes, count); d < count; ++d) {
    domains_[d].begin = d * size;
    domains_[d].end = std::min(nodes, (d + 1) * size);
  }
  scales_.resize(nodes);
  float_scales_.resize(nodes);
  for (FloatVector* vector : {&solution_, &residual_, &direction_, &product_, &up_, &unscaled_}) vector->resize(nodes);
}

// Leaves the scaled gradient in `step`, and returns its squared size.
double ConjugateGradients::scale(const NodeSystem& system, const Domain& domain, std::span<Vec3> step) {
  double size = 0;
  system.for_whole_diagonal(domain.begin, domain.end, [&](std::size_t node, const Mat3& block) {
    const Mat3 root = inverse_root(block);
    scales_[node] = wide(root);
    if (!system.sheet_scalars.empty())
      float_scales_[node] = {{to_float4(root.x), to_float4(root.y), to_float4(root.z)}};
    size += length_squared(step[node] = root * system.gradient[node]);
  });
  return size;
}

// Goes so far along the direction, turns it, and begins its product.
KILN_HOT void ConjugateGradients::advance(const NodeSystem& system, const Domain& domain, float reach, float kept) {
  Float4 *const solution = solution_.data(), *const residual = residual_.data(), *const direction = direction_.data();
  Float4 *const product = product_.data(), *const up = up_.data();
  for (std::size_t i = domain.begin, end = domain.end; i < end; ++i) {
    solution[i] += direction[i] * reach;
    residual[i] -= product[i] * reach;
    up[i] = direction[i] = residual[i] + direction[i] * kept;
  }
  domain.substitute_backward(up_);
  constexpr float kInverse = 1 / kOverRelaxation;
  for (std::size_t i = domain.begin, end = domain.end; i < end; ++i)
    product[i] = direction[i] * kInverse + up[i] * (1 - 2 * kInverse);
  if (system.sheet_scalars.empty()) return;
  for (std::size_t i = domain.begin; i < domain.end; ++i) unscaled_[i] = float_scales_[i].transposed_times(up[i]);
}

void ConjugateGradients::add_outer_products(const NodeSystem& system) {
  for (std::size_t k = 0; k < rank_ones_.size(); ++k) {
    const FloatVector& vector = rank_ones_[k];
    const std::size_t first = system.rank_ones[k].first;
    double along = 0;
    for (std::size_t i = 0; i < vector.size(); ++i) along += sum_of_lanes(vector[i] * up_[first + i]);
    for (std::size_t i = 0; i < vector.size(); ++i) product_[first + i] += vector[i] * static_cast<float>(along);
  }
}

KILN_HOT void ConjugateGradients::add_left_out(const NodeSystem& system, const Domain& domain) {
  for (const auto& [row, column, block] : domain.crossings) product_[row] += block.times(up_[column]);
  for (const Domain& later : domains_) {
    if (later.begin <= domain.begin) continue;
    for (const auto& [row, column, block] : later.crossings) {
      if (domain.begin <= column && column < domain.end) product_[column] += block.transposed_times(up_[row]);
    }
  }
  for (const NodeSystem::SheetScalars& sheet : system.sheet_scalars) {
    const Float4* const moves = unscaled_.data() + sheet.first;
    const std::uint32_t *const starts = sheet.others.starts.data(), *const columns = sheet.others.columns.data();
    const float *const values = sheet.values.data(), scale = static_cast<float>(sheet.scale);
    const std::size_t end = std::min(domain.end, sheet.first + sheet.diagonal.size());
    for (std::size_t node = std::max<std::size_t>(domain.begin, sheet.first); node < end; ++node) {
      Float4 even{}, odd{};
      std::size_t at = starts[node - sheet.first];
      const std::size_t last = starts[node - sheet.first + 1];
      for (; at + 1 < last; at += 2) {
        even += moves[columns[at]] * values[at];
        odd += moves[columns[at + 1]] * values[at + 1];
      }
      if (at < last) even += moves[columns[at]] * values[at];
      product_[node] += float_scales_[node].times((even + odd) * scale);
    }
  }
}

// With F = I + w L, the product is F^-1 (I + L + L' + C) F'^-1 times the direction.
KILN_HOT ConjugateGradients::Sums ConjugateGradients::multiply(const NodeSystem& system, const Domain& domain) {
  add_left_out(system, domain);
  domain.substitute_forward(product_);
  constexpr std::size_t kRun = 64;  // longer sums of floats lose too many digits
  const Float4 *const up = up_.data(), *const direction = direction_.data(), *const residual = residual_.data();
  Float4* const product = product_.data();
  Sums sums;
  for (std::size_t begin = domain.begin; begin < domain.end; begin += kRun) {
    Float4 pq{}, qq{}, rq{}, rr{};
    for (std::size_t i = begin, end = std::min(begin + kRun, domain.end); i < end; ++i) {
      const Float4 q = product[i] += up[i] * (1 / kOverRelaxation);
      pq += direction[i] * q;
      qq += q * q;
      rq += residual[i] * q;
      rr += residual[i] * residual[i];
    }
    sums = {sums.pq + sum_of_lanes(pq), sums.qq + sum_of_lanes(qq), sums.rq + sum_of_lanes(rq),
            sums.rr + sum_of_lanes(rr)};
  }
  return sums;
}

// Returns how far along the last direction the solution is still to go.
//
// The error in energy is estimated by what the last third of the iterations gained. A small residual would not do: the
// smooth modes, which are the ones that show, hardly count in it.
float ConjugateGradients::iterate(const NodeSystem& system, double allowed) {
  const std::size_t most = 100 + std::min<std::size_t>(3 * residual_.size(), 2000);
  std::vector<double> gained{0};
  std::vector<Sums> parts(domains_.size());
  double reach = 0, kept = 0;
  for (std::size_t count = 1; count <= most; ++count) {
    parallel_tasks(domains_.size(), [&](std::size_t d) {
      advance(system, domains_[d], static_cast<float>(reach), static_cast<float>(kept));
    });
    add_outer_products(system);
    parallel_tasks(domains_.size(), [&](std::size_t d) { parts[d] = multiply(system, domains_[d]); });
    Sums sums;
    for (const Sums& part : parts) sums = {sums.pq + part.pq, sums.qq + part.qq, sums.rq + part.rq, sums.rr + part.rr};
    if (!(sums.pq > 0) || sums.rr <= 1e-14) return 0;
    reach = sums.rr / sums.pq;
    gained.push_back(gained.back() + sums.rr * reach);
    const double total = gained.back(), lately = total - gained[count * 2 / 3];
    if (lately < std::clamp(allowed, kTightestShare * total, kLoosestShare * total)) break;
    kept = std::max(1 + reach * (reach * sums.qq - 2 * sums.rq) / sums.rr, 0.0);  // the next residual's size over this
  }
  return static_cast<float>(reach);
}

void ConjugateGradients::solve(const NodeSystem& system, double allowed, std::span<Vec3> step) {
  divide(system);
  std::vector<double> sizes(domains_.size());
  parallel_tasks(domains_.size(), [&](std::size_t d) { sizes[d] = scale(system, domains_[d], step); });
  const double size = std::sqrt(std::accumulate(sizes.begin(), sizes.end(), 0.0));
  if (size == 0) return;
  rank_ones_.resize(system.rank_ones.size());
  for (std::size_t k = 0; k < rank_ones_.size(); ++k) {
    const auto& [first, vector] = system.rank_ones[k];
    rank_ones_[k].resize(vector.size());
    for (std::size_t i = 0; i < vector.size(); ++i)
      rank_ones_[k][i] = to_float4(narrow(scales_[first + i]) * vector[i]);
  }
  parallel_tasks(domains_.size(), [&](std::size_t d) {
    Domain& domain = domains_[d];
    domain.take(system, scales_);
    for (std::size_t i = domain.begin; i < domain.end; ++i) {
      residual_[i] = to_float4(step[i] * (-1 / size) + splat(kFloatFloor));
      solution_[i] = direction_[i] = product_[i] = Float4{};
    }
    domain.substitute_forward(residual_);
  });
  const float reach = iterate(system, allowed / square(size));
  parallel_tasks(domains_.size(), [&](std::size_t d) {
    const Domain& domain = domains_[d];
    for (std::size_t i = domain.begin; i < domain.end; ++i) solution_[i] += direction_[i] * reach;
    domain.substitute_backward(solution_);
    for (std::size_t i = domain.begin; i < domain.end; ++i)
      step[i] = transposed_times(narrow(scales_[i]), to_vec3(solution_[i]) * size);
  });
}

}  // namespace kiln
