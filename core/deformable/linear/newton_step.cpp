#include "core/deformable/linear/newton_step.h"

#include <numeric>

#include "core/math/elementary.h"

namespace kiln {
namespace {

// Limits on the couplings and operations for each node, past which iteration is preferred. They are chosen well above
// those of a chain, which has 2 couplings and takes about 500 operations. A small system may have more couplings.
constexpr double kMostCouplings = 3, kSmallSystem = 3000, kMostFlops = 3e4;
constexpr std::size_t kMostRankOnes = 64;  // chosen, since their cost grows with the square of their number

bool has_too_many(std::size_t couplings, std::size_t nodes) {
  return static_cast<double>(couplings) > kMostCouplings * std::max(static_cast<double>(nodes), kSmallSystem);
}

void add_quarter(Block6& block, std::uint32_t row_half, std::uint32_t column_half, const Mat3& value) {
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) block[row_half % 2 * 3 + i][column_half % 2 * 3 + j] += value.column(j)[i];
  }
}

}  // namespace

bool NewtonStep::solve_by_factors(const NodeSystem& system, std::span<const NodeRole> roles) {
  std::vector<NodePair> pairs;
  std::uint32_t blocks = 0;
  for (std::size_t row = 0; row < roles.size(); ++row) {
    const std::uint32_t own = roles[row].half_block / 2;
    blocks = std::max(blocks, own + 1);
    for (const NodeSystem::Block& block : system.lower[row]) {
      if (const std::uint32_t other = roles[block.column].half_block / 2; other != own) pairs.push_back({own, other});
    }
  }
  const auto nodes = static_cast<double>(roles.size());
  if (has_too_many(pairs.size(), roles.size())) return false;
  if (pairs != pairs_ || blocks != block_values_.size()) factors_.analyse(blocks, pairs_ = std::move(pairs));
  block_values_.resize(blocks);
  if (factors_.factor_flops() > kMostFlops * nodes) return false;

  factors_.clear();
  for (std::size_t row = 0, pair = 0; row < roles.size(); ++row) {
    const std::uint32_t half_block = roles[row].half_block;
    add_quarter(factors_.diagonal(half_block / 2), half_block, half_block, system.diagonal[row]);
    for (const auto& [column, value] : system.lower[row]) {
      const std::uint32_t other = roles[column].half_block;
      if (other / 2 == half_block / 2) {
        add_quarter(factors_.diagonal(half_block / 2), half_block, other, value);
        add_quarter(factors_.diagonal(half_block / 2), other, half_block, transposed(value));
      } else {
        Block6 coupling{};
        add_quarter(coupling, half_block, other, value);
        factors_.add_coupling(pair++, coupling);
      }
    }
  }
  for (std::uint32_t block = 0; block < blocks; ++block) {
    Block6& pivot = factors_.diagonal(block);
    if (pivot[3][3] == 0) add_quarter(pivot, 1, 1, kIdentity);  // an unused half
  }
  if (!factors_.factorise()) return false;
  for (std::size_t row = 0; row < roles.size(); ++row) step_[row] = -system.gradient[row];
  apply_factors(roles, step_);
  add_rank_ones(system, roles);
  return true;
}

void NewtonStep::apply_factors(std::span<const NodeRole> roles, std::vector<Vec3>& values) {
  std::ranges::fill(block_values_, Vec6{});
  for (std::size_t row = 0; row < roles.size(); ++row) {
    for (int i = 0; i < 3; ++i)
      block_values_[roles[row].half_block / 2][roles[row].half_block % 2 * 3 + i] = values[row][i];
  }
  factors_.solve(block_values_);
  for (std::size_t row = 0; row < roles.size(); ++row) {
    for (int i = 0; i < 3; ++i)
      values[row][i] = block_values_[roles[row].half_block / 2][roles[row].half_block % 2 * 3 + i];
  }
}

// The factors leave out each shell's gas. The Sherman-Morrison formula adds those terms one by one.
void NewtonStep::add_rank_ones(const NodeSystem& system, std::span<const NodeRole> roles) {
  const std::size_t count = system.rank_ones.size();
  std::vector<std::vector<Vec3>> answers(count, std::vector<Vec3>(roles.size()));
  for (std::size_t k = 0; k < count; ++k) {
    std::ranges::copy(system.rank_ones[k].vector, answers[k].begin() + system.rank_ones[k].first);
    apply_factors(roles, answers[k]);
  }
  for (std::size_t k = 0; k < count; ++k) {
    const auto along = [&, &term = system.rank_ones[k]](const std::vector<Vec3>& values) {
      return std::inner_product(term.vector.begin(), term.vector.end(), values.begin() + term.first, 0.0, std::plus(),
                                [](const Vec3& a, const Vec3& b) { return dot(a, b); });
    };
    for (std::size_t later = k + 1; later <= count; ++later) {
      std::vector<Vec3>& values = later < count ? answers[later] : step_;
      const double share = along(values) / (1 + along(answers[k]));
      for (std::size_t row = 0; row < roles.size(); ++row) values[row] -= answers[k][row] * share;
    }
  }
}

// Adds the multiple of the nodes' own motion that leaves a force which does no work on it. The first guess of a step
// repeats the last acceleration, so what an unfinished solve left of that would speed up anything that spins.
void NewtonStep::balance_work(const NodeSystem& system, std::span<const NodeRole> roles, std::span<const Vec3> moves) {
  Vec3 mean;
  double weights = 0, slope = 0;
  for (std::size_t node = 0; node < moves.size(); ++node) {
    if (roles[node].turns) continue;
    const double weight = system.diagonal[node].x.x + system.diagonal[node].y.y +
                          system.diagonal[node].z.z;  // so that the motion is measured from what holds it
    mean += moves[node] * weight;
    weights += weight;
  }
  motion_.assign(roles.size(), Vec3{});
  for (std::size_t node = 0; node < moves.size(); ++node) {
    motion_[node] = roles[node].turns ? moves[node] : moves[node] - mean / weights;
    slope += dot(motion_[node], system.gradient[node]);
  }
  const auto [curvature, along] = system.forms(motion_, step_);
  if (!(curvature > 0)) return;
  for (std::size_t node = 0; node < moves.size(); ++node) step_[node] -= motion_[node] * ((slope + along) / curvature);
}

// Adds the translation of all the joined nodes that leaves no net force, so that an unfinished solve loses no momentum.
void NewtonStep::balance_momentum(const NodeSystem& system, std::span<const NodeRole> roles) {
  std::vector<std::uint8_t> joined(roles.size());
  for (const NodeSystem::SheetBlocks& sheet : system.sheet_blocks)
    std::fill_n(joined.begin() + sheet.first, sheet.diagonal.size(), 1);
  Mat3 stiffness;
  Vec3 force;
  for (std::size_t row = 0; row < roles.size(); ++row) {
    for (const auto& [column, value] : system.lower[row]) {
      joined[row] = joined[column] = 1;
      if (!roles[row].turns) force -= value * step_[column];
      if (!roles[column].turns) force -= transposed_times(value, step_[row]);
      if (!roles[row].turns && !roles[column].turns) stiffness = stiffness + (value + transposed(value));
    }
  }
  for (std::size_t row = 0; row < roles.size(); ++row) {
    if (roles[row].turns) joined[row] = 0;
    if (joined[row] == 0) continue;
    force -= system.gradient[row] + system.diagonal[row] * step_[row];
    stiffness = stiffness + system.diagonal[row];
  }
  if (!(determinant(stiffness) > 0)) return;
  const Vec3 shift = inverse(stiffness) * force;
  for (std::size_t row = 0; row < roles.size(); ++row) step_[row] += joined[row] != 0 ? shift : Vec3{};
}

const std::vector<Vec3>& NewtonStep::solve(NodeSystem& system, std::span<const NodeRole> roles,
                                           std::span<const Vec3> moves, bool prefers_factors, double allowed) {
  step_.resize(roles.size());
  std::size_t in_sheets = 0;
  for (const NodeSystem::SheetBlocks& sheet : system.sheet_blocks) in_sheets += sheet.values.size();
  for (const NodeSystem::SheetScalars& sheet : system.sheet_scalars) in_sheets += sheet.values.size() / 2;
  if (prefers_factors && system.rank_ones.size() <= kMostRankOnes && !has_too_many(in_sheets / 2, roles.size())) {
    system.absorb_sheets();
    if (solve_by_factors(system, roles)) return step_;
  }
  iterative_.solve(system, allowed, step_);
  balance_work(system, roles, moves);
  balance_momentum(system, roles);
  return step_;
}

}  // namespace kiln
