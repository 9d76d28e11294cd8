#include "core/solver/solver.h"

#include "core/base/parallel_fold.h"

namespace kiln {
namespace {

// The numbers below are chosen, as a trade between the time of Newton's method and the error without it.

// It costs hundreds of Gauss-Seidel iterations, so a small problem gets this many times the usual number first.
constexpr int kSmallProblemPatience = 3;
// The same once the joints are condensed out, where an iteration is over few blocks and Newton over all.
constexpr int kCondensedPatience = 8;

// Outside a churning heap Gauss-Seidel goes on, in rounds of these many times the usual number of iterations, for as
// long as each round brings the residual down by kLeastProgress. Too few iterations make a tall structure sway for
// ever: 500 are too few for a house of cards of 14 storeys.
constexpr int kRoundLengths[] = {15, 25, 50, 100};
constexpr double kLeastProgress = 0.5;
// They also end at an error of this many tolerances of the fastest body's speed, 0.1% at film, which the motion hides.
constexpr double kLostInMotion = 100;
// Nor are they begun for a blow that strikes more nodes than this at once, since those are about to churn.
constexpr std::size_t kMostStruckAtOnce = 16;

// While an error is intolerable, it goes on for up to so many even in a churning heap.
constexpr int kMostUrgentIterations = 200;

// Newton's method that fails, or is only optional, is paid back at one ordinary solve for each solve. This much may be
// owed, and an optional use counts for this many times its cost.
constexpr int kNewtonCredit = 200, kOptionalNewtonCost = 6;
// One that succeeds for no more than this is free: a row or a column of bodies takes only a few iterations.
constexpr int kFreeNewtonCost = 6;

// In Gauss-Seidel iterations. An iteration of Newton that costs more has a dense matrix, as a deep pile gives.
constexpr double kSparseNewtonCost = 100;

// A landing outside a churning heap is the easiest thing to judge by eye, so it is solved strictly at any quality.
constexpr double kImpactSpeeds = 20;  // times the speed that residuals are shares of

constexpr std::size_t kSolverChunk = 1024;  // nodes

// What the iterations so far have made of the nodes' motion.
struct Commotion {
  double fastest = 0;
  std::size_t struck = 0;  // nodes whose velocity has changed as in an impact
};

Commotion commotion_of(const Problem& problem) {
  Commotion whole;
  std::vector<bool> is_counted(problem.nodes.size());
  for (const Group& group : problem.groups) {
    for (const auto& [node, scale] : {std::pair(group.a, group.scale_a), std::pair(group.b, group.scale_b)}) {
      if (node == kNone || is_counted[node]) continue;
      is_counted[node] = true;
      const Vec3& velocity = problem.velocities[node].linear;
      whole.fastest = std::max(whole.fastest, length(velocity) * scale);
      if (length(velocity - problem.free_velocities[node].linear) * scale > problem.impact_error) ++whole.struck;
    }
  }
  return whole;
}

enum class NewtonNeed : std::uint8_t {
  kCheap,     // the problem is small, or nearly a tree
  kNeeded,    // Gauss-Seidel would leave a heavy load sinking, or a resting pile creeping
  kOptional,  // it would only be more exact
};

NewtonNeed newton_need(const ProblemTraits& traits, const SolveOptions& options, bool is_strict) {
  if ((traits.small && (is_strict || traits.linked)) || traits.assembly) return NewtonNeed::kCheap;
  return traits.heavy || options.nearly_still ? NewtonNeed::kNeeded : NewtonNeed::kOptional;
}

bool can_afford_newton(NewtonNeed need, const ProblemTraits& traits, bool is_worth_a_debt, const SolverMemory& memory) {
  if (need == NewtonNeed::kCheap) return traits.heavy || memory.newton_debt == 0;
  if (is_worth_a_debt) return memory.newton_debt <= kNewtonCredit;
  return need == NewtonNeed::kNeeded && memory.newton_debt == 0;
}

// `cost` is in ordinary solves. Each failure in a row lengthens the wait before the next try, up to four.
void charge_newton(NewtonNeed need, bool solved, double cost, SolverMemory& memory) {
  const int spent = need == NewtonNeed::kCheap ? 1 : static_cast<int>(cost);
  memory.newton_failures = solved ? 0 : std::min(memory.newton_failures + 1, 4);
  if (need == NewtonNeed::kOptional) {
    memory.newton_debt += std::max(0, spent - (solved ? kFreeNewtonCost : 0)) * kOptionalNewtonCost;
  } else {
    memory.newton_debt = solved ? 0 : memory.newton_debt + spent * memory.newton_failures;
  }
}

// Calls visit(impulse, bias) for each block.
template <class Visit>
void for_impulses(Problem& problem, const Visit& visit) {
  for (const Group& group : problem.groups) {
    for (std::uint32_t i = group.first; i < group.first + group.contact_count(); ++i)
      visit(problem.points[i].impulse, problem.points[i].bias);
    if (group.kind == GroupKind::kContacts) continue;
    Block& block = problem.last_block(group);
    visit(block.impulse, block.bias);
  }
}

// Iterations that stop early can leave more kinetic energy than they found, when they start from the impulses of an
// impact that is over. Along L -> s L the energy is a parabola, and the true answer lies at or before its lowest point.
void shed_energy(Problem& problem) {
  using Sums = std::pair<double, double>;
  const auto add = [&](Sums& sums, std::size_t n) {
    const NodeVelocity& free = problem.free_velocities[n];
    const Vec3 linear = problem.velocities[n].linear - free.linear,
               angular = problem.velocities[n].angular - free.angular;
    sums.first += dot(free.linear, linear) + dot(free.angular, angular);
    sums.second += length_squared(linear) + length_squared(angular);
  };
  const auto join = [](Sums& sums, const Sums& more) { sums = {sums.first + more.first, sums.second + more.second}; };
  const Sums sums = parallel_fold(problem.free_velocities.size(), kSolverChunk, Sums{}, add, join);
  const double whole = sums.second;
  double along = sums.first;
  if (along + whole / 2 <= 0) return;
  for_impulses(problem, [&](const Vec3& impulse, const Vec3& bias) { along += std::min(0.0, dot(impulse, bias)); });
  if (along + whole / 2 <= 0) return;
  const double share = std::max(0.0, -2 * along / whole);
  for_impulses(problem, [&](Vec3& impulse, const Vec3& /*bias*/) { impulse *= share; });
  for (std::size_t n = 0; n < problem.free_velocities.size(); ++n) {
    NodeVelocity &velocity = problem.velocities[n], &free = problem.free_velocities[n];
    velocity = {free.linear + (velocity.linear - free.linear) * share,
                free.angular + (velocity.angular - free.angular) * share};
  }
}

}  // namespace

// A problem on its way through the methods.
struct Solver::Attempt {
  Problem& problem;
  const SolveOptions& options;
  ProblemTraits traits;
  SolveResult result;
  double trusted_residual = 0;  // Gauss-Seidel is taken to have converged within this
  bool is_condensed = false;    // the joints were solved directly
  bool is_strict = false;       // for a reason other than a landing, which is not worth Newton's method at draft

  bool has_converged() const { return result.residual.value <= trusted_residual; }
  bool has_met_aim() const { return result.residual.value <= (options.is_churning ? trusted_residual : aim()); }
  // At rest an error is not lost among the motion, but adds up as creep. So the iterations then aim lower.
  double aim() const { return trusted_residual * (options.nearly_still ? 0.1 : 1); }
};

SolveResult Solver::solve(Problem& problem, const SolveOptions& options, SolverMemory& memory) {
  const double given_speed = problem.speed;
  Attempt attempt{problem, options, traits_of(problem)};
  iterate(attempt);
  memory.newton_debt = std::max(0, memory.newton_debt - 1);
  SolveResult& result = attempt.result;
  result.has_converged = attempt.has_met_aim() || escalate(attempt, memory) || attempt.has_converged();

  // If nothing converged, the answer is at least made harmless. A condensed one is so already: its joints are met.
  if (!result.has_converged && !attempt.is_condensed) {
    shed_energy(problem);
    if (attempt.traits.linked) result.newton_iterations += link_pass_.run(problem, options.tolerance);
  }
  result.residual.value *= problem.speed / given_speed;
  return result;
}

// The method that is likely to be the cheaper goes first. At rest that is Newton's, where its matrix is sparse: what
// Gauss-Seidel leaves of a tall stack's slowest sway adds up from step to step.
bool Solver::escalate(Attempt& attempt, SolverMemory& memory) {
  const bool churns = attempt.options.is_churning && !attempt.options.nearly_still && !attempt.traits.linked;
  if (attempt.traits.heavy || newton_need(attempt.traits, attempt.options, attempt.is_strict) == NewtonNeed::kCheap)
    return try_newton(attempt, memory, churns ? kSparseNewtonCost : kInfinity) || persist(attempt);
  if (attempt.options.nearly_still && try_newton(attempt, memory, kSparseNewtonCost)) return true;
  if (persist(attempt)) return true;
  const bool is_worth_any_cost = attempt.options.nearly_still && memory.newton_debt == 0;
  return attempt.result.newton_iterations == 0 &&
         try_newton(attempt, memory, is_worth_any_cost ? kInfinity : kSparseNewtonCost);
}

void Solver::iterate(Attempt& attempt) {
  Problem& problem = attempt.problem;
  const SolveOptions& options = attempt.options;
  const ProblemTraits& traits = attempt.traits;
  // A heavy load shows next to nothing of its error in one iteration, so a first error says little there.
  if (traits.heavy || options.nearly_still) problem.start_share = std::min(problem.start_share, kStrictShare);
  attempt.is_strict = problem.start_share <= kStrictShare;
  problem.impact_error = options.is_churning || traits.assembly ? kInfinity : kImpactSpeeds * problem.speed;
  attempt.trusted_residual = options.tolerance;

  if (traits.linked && (traits.small || traits.assembly)) {
    if (const auto condensed = condensed_.solve(problem, options.max_iterations * kCondensedPatience, attempt.aim())) {
      attempt.result = {.residual = condensed->residual, .iterations = condensed->iterations};
      attempt.is_condensed = true;
      return;
    }
  }
  // Light links hide the error of a heavy load from Gauss-Seidel, so there only next to no change is trusted.
  if (traits.heavy && traits.linked) attempt.trusted_residual = options.tolerance / 1e4;
  const int patience = traits.small && !traits.heavy && !traits.linked ? kSmallProblemPatience : 1;
  std::optional<LaneUnits> floats = options.nearly_still ? std::nullopt : float_units(problem, traits);
  if (floats && !options.is_churning && (traits.heavy || float_residual(problem) > attempt.aim())) floats.reset();
  gauss_seidel_.begin(problem, floats);
  iterate_further(attempt, options.max_iterations * patience);
  const auto is_urgent = [&] {
    return attempt.result.residual.value * problem.speed > options.intolerable && !attempt.has_met_aim() &&
           attempt.result.iterations < kMostUrgentIterations;
  };
  while (is_urgent()) iterate_further(attempt, options.max_iterations);
  gauss_seidel_.store(problem);
}

void Solver::iterate_further(Attempt& attempt, int iterations) {
  const int done_before = gauss_seidel_.iterations_done();
  attempt.result.residual = gauss_seidel_.iterate(attempt.problem, iterations, attempt.aim());
  attempt.result.iterations += gauss_seidel_.iterations_done() - done_before;
}

bool Solver::persist(Attempt& attempt) {
  const SolveOptions& options = attempt.options;
  if ((options.is_churning && !options.nearly_still) || attempt.is_condensed || attempt.traits.heavy) return false;
  Problem& problem = attempt.problem;
  const Commotion commotion = commotion_of(problem);
  if (commotion.struck > kMostStruckAtOnce) return false;
  const double negligible = kLostInMotion * options.tolerance * commotion.fastest / problem.speed;
  const std::optional<LaneUnits> floats = options.nearly_still ? std::nullopt : float_units(problem, attempt.traits);
  const bool floats_will_do = floats && float_residual(problem) < std::max(negligible, attempt.aim());
  if (attempt.result.newton_iterations > 0 || floats_will_do != gauss_seidel_.is_in_floats())
    gauss_seidel_.begin(problem, floats_will_do ? floats : std::nullopt);
  iterate_in_rounds(attempt, negligible);
  gauss_seidel_.store(problem);
  return attempt.has_met_aim();
}

void Solver::iterate_in_rounds(Attempt& attempt, double negligible) {
  double least = kInfinity;
  for (const int length : kRoundLengths) {
    // With momentum the residual does not fall steadily, so a round is judged by its best.
    const double least_before = least;
    for (int i = 0; i < length; ++i) {
      iterate_further(attempt, attempt.options.max_iterations);
      if (attempt.has_met_aim() || attempt.result.residual.value <= negligible) return;
      least = std::min(least, attempt.result.residual.value);
    }
    if (least > kLeastProgress * least_before) return;
  }
}

bool Solver::try_newton(Attempt& attempt, SolverMemory& memory, double most_cost) {
  Problem& problem = attempt.problem;
  const SolveOptions& options = attempt.options;
  const ProblemTraits& traits = attempt.traits;
  SolveResult& result = attempt.result;
  const NewtonNeed need = newton_need(traits, options, attempt.is_strict);
  const bool is_worth_a_debt = attempt.is_strict && (need == NewtonNeed::kOptional || !options.is_churning);
  if (!can_afford_newton(need, traits, is_worth_a_debt, memory)) return false;

  const double cost = newton_.prepare(problem);
  if (cost > most_cost) {
    if (!options.nearly_still) memory.newton_debt += kNewtonCredit;
    return false;
  }
  // A dense iteration or two cost as much as a first round of Gauss-Seidel, which may well be enough at rest.
  if (cost > kSparseNewtonCost && options.nearly_still && !traits.heavy && !attempt.is_condensed) {
    iterate_further(attempt, kRoundLengths[0] * options.max_iterations);
    gauss_seidel_.store(problem);
    if (attempt.has_converged()) return true;
  }
  problem.expand_contacts();
  // Gauss-Seidel understates the residual of a heavy stack or a chain, where an iteration passes on little of the load.
  const bool is_understated = traits.heavy || (traits.assembly && !attempt.is_condensed);
  const double to_beat = std::max(result.residual.value, is_understated ? 0.1 : 0);
  const NewtonResult newton = newton_.solve(problem, traits.heavy ? 150 : 40, options.tolerance, to_beat);
  problem.condense_contacts();
  result.newton_iterations = newton.iterations;
  if (newton.residual.value < kInfinity) result.residual = newton.residual;

  const bool solved = result.residual.value <= options.tolerance;
  charge_newton(need, solved, cost * newton.iterations / options.max_iterations, memory);
  return solved;
}

}  // namespace kiln
