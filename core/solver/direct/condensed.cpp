#include "core/solver/direct/condensed.h"

namespace kiln {
namespace {

// The three limits are chosen, as a trade between finishing here and leaving the problem to Newton.
// Each pass takes in the blocks that the last one left unmet, and refines the held rows.
constexpr int kMostCondensedPasses = 6;
// Of which rows hold. After these, only the locks are held.
constexpr int kMostGuesses = 2;
// A residual from which Newton is no better off than from the start.
constexpr double kFarOff = 0.1;

// The rows of a link whose bounds are those of a lock.
RowMask locks_of(const LinkBounds& link) {
  const bool along = std::min(-link.low, link.high) >= (link.radius > 0 ? link.radius : kInfinity);
  return (along ? 1 : 0) | (link.radius > 0 ? 6 : 0);
}

// A taut rope, a loaded limit, friction that sticks or a motor with force to spare will most likely stay so.
bool is_likely_to_hold(const LinkBounds& link, const Vec3& guess) {
  return guess.x > 0.999 * link.low && guess.x < 0.999 * link.high && link.low < link.high;
}

}  // namespace

// The order of elimination ends amid the inequality blocks, which keeps their ways to the last row short.
KILN_HOT bool CondensedSolver::arrange(const Problem& problem, bool guess) {
  held_.clear();
  inequalities_.clear();
  touched_.clear();
  has_guessed_ = false;
  const std::size_t nodes = problem.free_velocities.size();
  std::uint32_t root = nodes / 2;
  for (std::uint32_t g = 0; g < problem.groups.size(); ++g) {
    const Group& group = problem.groups[g];
    for (std::uint32_t i = group.first; i < group.first + group.count; ++i) {
      const Block& block = problem.blocks[i];
      impulses_[i] = block.impulse;
      RowMask rows = group.direct ? locks_of(group.link) : 0;
      if (rows == 0 && guess && group.direct && released_[g] == 0 && is_likely_to_hold(group.link, block.impulse)) {
        rows = 1;
        has_guessed_ = true;
      }
      if (rows != 0) {
        set_jacobian(group, block, jacobians_[g]);
        held_.add({&jacobians_[g], g, rows, group.link.compliance});
        continue;
      }
      inequalities_.add(g, i);
      root = std::min(group.a, group.b);
      if (block.impulse != Vec3{}) touched_.push_back(root);
    }
  }
  if (touched_.empty()) return held_.arrange(nodes, root);
  const auto middle = touched_.begin() + touched_.size() / 2;
  std::ranges::nth_element(touched_, middle);
  return held_.arrange(nodes, *middle);
}

inline void CondensedSolver::start(const Problem& problem) {
  const std::size_t nodes = problem.free_velocities.size();
  errors_.resize(held_.blocks().size());
  inequalities_.begin(errors_.size(), nodes);
  velocities_.resize(nodes);
  for (std::size_t n = 0; n < nodes; ++n)
    velocities_[n] = {wide(problem.free_velocities[n].linear), wide(problem.free_velocities[n].angular)};
  for (const Group& group : problem.groups) {
    for (std::uint32_t i = group.first; i < group.first + group.count; ++i) {
      const Vec3& impulse = impulses_[i];
      if (impulse == Vec3{}) continue;
      const Block& block = problem.blocks[i];
      const Wide3 linear = group.along_axes ? wide(impulse) : wide(block.direction) * impulse;
      if (group.a != kNone) {
        velocities_[group.a].linear -= linear * group.scale_a;
        velocities_[group.a].angular -= wide(block.angular_a) * impulse;
      }
      if (group.b != kNone) {
        velocities_[group.b].linear += linear * group.scale_b;
        velocities_[group.b].angular += wide(block.angular_b) * impulse;
      }
    }
  }
}

// Finds the errors, and returns the square of the greatest.
inline Residual CondensedSolver::check_held(const Problem& problem) {
  Residual worst;
  for (std::size_t row = 0; row < errors_.size(); ++row) {
    const EqualityRows::Block& held = held_.blocks()[row];
    const std::uint32_t block = problem.groups[held.owner].first;
    Wide3 u = held.rows->along(velocities_) + wide(problem.blocks[block].bias);
    if (held.held != kAllRows || held.compliance != 0) {
      const bool holds_across = (held.held & 6) != 0;
      u = wide((held.held & 1) != 0 ? u[0] + held.compliance * impulses_[block].x : 0, holds_across ? u[1] : 0,
               holds_across ? u[2] : 0);
    }
    errors_[row] = u;
    if (const double error = length_squared(u); !(error <= worst.value)) worst = {error, held.owner};
  }
  return worst;
}

// From errors that have been through the first half of the factor.
inline void CondensedSolver::meet_held(const Problem& problem) {
  held_.factor().backward(errors_);
  for (std::size_t row = 0; row < errors_.size(); ++row) {
    const EqualityRows::Block& held = held_.blocks()[row];
    impulses_[problem.groups[held.owner].first] -= narrow(errors_[row]);
    held.rows->push(-errors_[row], velocities_);
  }
}

KILN_HOT Residual CondensedSolver::converge(Problem& problem, int max_iterations, double aim, int& iterations) {
  start(problem);
  inequalities_.check(problem, impulses_, velocities_, held_);
  problem.note_first_error(check_held(problem).value);
  Residual residual{kInfinity};
  for (int pass = 0, left = max_iterations; pass < kMostCondensedPasses && !inequalities_.is_too_wide(); ++pass) {
    held_.factor().forward(errors_);
    const int done = inequalities_.run(problem, impulses_, velocities_, errors_, left, aim / 2);
    left -= done;
    iterations += done;
    meet_held(problem);
    const std::size_t known = inequalities_.term_count();
    const Residual unmet = inequalities_.check(problem, impulses_, velocities_, held_), held = check_held(problem);
    residual = unmet.value > held.value || std::isnan(unmet.value) ? unmet : held;
    residual.value = std::sqrt(residual.value) / problem.speed;
    if (residual.value <= aim || (left <= 0 && inequalities_.term_count() == known)) break;
  }
  return residual;
}

// Returns whether any held row has passed its bounds.
bool CondensedSolver::release_overloaded(const Problem& problem) {
  const auto impulse_at = [&](std::size_t row) -> Vec3& {
    return impulses_[problem.groups[held_.blocks()[row].owner].first];
  };
  if (held_.has_redundant_rows()) {
    for (std::size_t row = 0; row < errors_.size(); ++row) errors_[row] = wide(impulse_at(row));
    held_.share(errors_);
    for (std::size_t row = 0; row < errors_.size(); ++row) impulse_at(row) = narrow(errors_[row]);
  }
  bool any = false;
  for (std::size_t row = 0; row < errors_.size(); ++row) {
    const std::uint32_t g = held_.blocks()[row].owner;
    const LinkBounds& link = problem.groups[g].link;
    const auto [x, y, z] = impulse_at(row);
    if (x >= link.low && x <= link.high && y * y + z * z <= square(link.radius)) continue;
    released_[g] = 1;
    any = true;
  }
  return any;
}

std::optional<CondensedResult> CondensedSolver::solve(Problem& problem, int max_iterations, double aim) {
  if (jacobians_.size() < problem.groups.size()) jacobians_.resize(problem.groups.size());
  problem.expand_contacts();
  impulses_.resize(problem.blocks.size());
  released_.assign(problem.groups.size(), 0);
  const double given_speed = problem.speed;
  CondensedResult result;
  for (int attempt = 0; attempt == 0 || has_guessed_; ++attempt) {
    if (!arrange(problem, attempt < kMostGuesses)) break;
    result.residual = converge(problem, max_iterations, aim, result.iterations);
    if (!release_overloaded(problem) && result.residual.value <= kFarOff) {
      for (std::size_t i = 0; i < impulses_.size(); ++i) problem.blocks[i].impulse = impulses_[i];
      problem.condense_contacts();
      problem.velocities.resize(velocities_.size());
      for (std::size_t n = 0; n < velocities_.size(); ++n)
        problem.velocities[n] = {narrow(velocities_[n].linear), narrow(velocities_[n].angular)};
      return result;
    }
    problem.speed = given_speed;
  }
  return {};
}

}  // namespace kiln
