#include "core/solver/solver.h"

namespace kiln {
namespace {

// Newton is always affordable for this many nodes.
constexpr std::size_t kSmallProblem = 12;
// Even so it costs hundreds of sweeps, so a small problem gets this many times the usual number first.
constexpr int kSmallProblemPatience = 3;

// Whether some body touches one that is over a hundred times as heavy, which sweeps cannot hold up.
bool has_heavy_on_light(const Problem& problem) {
  return std::any_of(problem.groups.begin(), problem.groups.end(), [](const Group& group) {
    const auto [heavy, light] = std::minmax(group.scale_a, group.scale_b);
    return heavy > 0 && square(light) > 101 * square(heavy);
  });
}

// Sweeps that stop early can leave more kinetic energy than they found, when they start from the impulses of a blow
// that is over. Along L -> s L the energy is a parabola, and the true answer lies at or before its lowest point.
void shed_energy(Problem& problem) {
  double along = 0, whole = 0;
  for (std::size_t n = 0; n < problem.free_velocities.size(); ++n) {
    const NodeVelocity& free = problem.free_velocities[n];
    const Vec3 linear = problem.velocities[n].linear - free.linear,
               angular = problem.velocities[n].angular - free.angular;
    along += dot(free.linear, linear) + dot(free.angular, angular);
    whole += length_squared(linear) + length_squared(angular);
  }
  if (along + whole / 2 <= 0) return;
  for (const Block& block : problem.blocks) along += std::min(0.0, dot(block.impulse, block.bias));
  if (along + whole / 2 <= 0) return;
  const double share = std::max(0.0, -2 * along / whole);
  for (Block& block : problem.blocks) block.impulse *= share;
  for (std::size_t n = 0; n < problem.free_velocities.size(); ++n) {
    NodeVelocity &velocity = problem.velocities[n], &free = problem.free_velocities[n];
    velocity = {free.linear + (velocity.linear - free.linear) * share,
                free.angular + (velocity.angular - free.angular) * share};
  }
}

}  // namespace

SolveResult Solver::solve(Problem& problem, const SolveOptions& options, SolverMemory& memory) {
  const std::size_t nodes = problem.free_velocities.size();
  const auto direct_links = static_cast<std::size_t>(
      std::count_if(problem.groups.begin(), problem.groups.end(), [](const Group& group) { return group.direct; }));
  const bool assembly = 2 * direct_links >= nodes, small = nodes <= kSmallProblem;
  sweeper_.begin(problem);
  const bool heavy = has_heavy_on_light(problem);
  const int sweeps =
      small && !heavy && direct_links == 0 ? kSmallProblemPatience * options.max_sweeps : options.max_sweeps;
  // At rest an error is not lost among the motion, but adds up as creep.
  SolveResult result{sweeper_.run(problem, sweeps, options.nearly_still ? options.tolerance / 10 : options.tolerance),
                     sweeper_.sweeps_done()};
  memory.newton_wait = std::max(0, memory.newton_wait - 1);
  if (result.residual.value <= options.tolerance) return result;

  const bool wanted = small || assembly || options.nearly_still || heavy;
  if (wanted && (memory.newton_wait == 0 || (heavy && (small || assembly)))) {
    const double cost = newton_.prepare(problem);
    const double to_beat = heavy || assembly ? std::max(result.residual.value, 0.1) : result.residual.value;
    const NewtonResult newton = newton_.solve(problem, heavy ? 100 : 40, options.tolerance, to_beat);
    result.newton_iterations = newton.iterations;
    if (newton.residual.value < kInfinity) result.residual = newton.residual;
    if (result.residual.value <= options.tolerance) {
      memory = {};
      return result;
    }
    // Failures get about as much time as the sweeps do, and less as they go on.
    const double solves_spent = small || assembly ? 1 : cost * newton.iterations / options.max_sweeps;
    memory.newton_failures = std::min(memory.newton_failures + 1, 4);
    memory.newton_wait = static_cast<int>(solves_spent * memory.newton_failures);
  }
  shed_energy(problem);
  if (direct_links > 0) result.newton_iterations += link_pass_.run(problem, options.tolerance);
  return result;
}

}  // namespace kiln
