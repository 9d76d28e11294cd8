#include "core/solver/solver.h"

#include <x86intrin.h> //DBG
#include <cstdio> //DBG
#include <cstdlib> //DBG
#include <cfloat>

#include "core/base/parallel_fold.h"
#include "core/math/twist.h"

namespace kiln {
namespace {

// The numbers below are chosen, as a trade between the time of Newton's method and the error without it.

// Newton is always affordable for this many nodes.
constexpr std::size_t kSmallProblem = 12;
// Even so it costs hundreds of Gauss-Seidel iterations, so a small problem gets this many times the usual number first.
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

// Newton's method that fails, or is only optional, is paid back at one ordinary solve for each solve. This much may be
// owed, and an optional use counts for this many times its cost.
constexpr int kNewtonCredit = 200, kOptionalNewtonCost = 6;
// One that succeeds for no more than this is free: a row or a column of bodies takes only a few iterations.
constexpr int kFreeNewtonCost = 6;

// In Gauss-Seidel iterations. An iteration of Newton that costs more has a dense matrix, as a deep pile gives.
constexpr double kSparseNewtonCost = 100;

// A load of this many times a body's own mass is more than Gauss-Seidel iterations can hold up.
constexpr double kHeavyRatio = 101;

// A landing outside a churning heap is the easiest thing to judge by eye, so it is solved strictly at any quality.
constexpr double kImpactSpeeds = 20;  // times the speed that residuals are shares of

// Fewer groups than this do not fill the lanes of floats.
constexpr std::size_t kLeastFloatGroups = 64;
// The squares of impulses and mobilities must stay in a float's range. The first is the root of a ratio of masses.
constexpr double kWidestFloatScales = 1e6, kFarthestUnit = 1e20;

constexpr std::size_t kSolverChunk = 1024;  // groups or nodes

Twist free_velocity_of(const Problem& problem, std::uint32_t node, double scale) {
  const NodeVelocity& free = problem.free_velocities[node];
  return {free.linear * scale, problem.nodes[node].to_spin * free.angular};
}

// Whether the heavier of the group's two nodes may press on the other: it falls toward it, strikes it, or did press. A
// table falls away from what stands on it.
bool may_bear_on_lighter(const Problem& problem, const Group& group) {
  if (group.kind == GroupKind::kLink) return true;
  const Twist a = free_velocity_of(problem, group.a, group.scale_a),
              b = free_velocity_of(problem, group.b, group.scale_b);
  const double lighter_weight = problem.speed / square(std::max(group.scale_a, group.scale_b));
  return std::ranges::any_of(
      problem.points.subspan(group.first, group.contact_count()), [&](const ContactPoint& point) {
        const double of_a = dot(a.at(point.arm_a), point.normal), of_b = dot(b.at(point.arm_b), point.normal);
        const bool advances = group.scale_a < group.scale_b ? of_a >= 0 : of_b <= 0;
        return advances || of_b - of_a + dot(point.bias, point.normal) < -problem.speed ||
               dot(point.impulse, point.normal) > kHeavyRatio / 4 * lighter_weight;
      });
}

ProblemTraits traits_of(const Problem& problem) {
  struct Tally {
    std::size_t links = 0;
    bool heavy = false;
    double least_scale = kInfinity, greatest_scale = 0;
  };
  const auto add = [&](Tally& total, std::size_t index) {
    const Group& group = problem.groups[index];
    const auto [less, more] = std::minmax(group.scale_a, group.scale_b);
    total.heavy =
        total.heavy || (less > 0 && square(more) > kHeavyRatio * square(less) && may_bear_on_lighter(problem, group));
    total.links += group.direct ? 1 : 0;
    total.least_scale = std::min(total.least_scale, less > 0 ? less : more);
    total.greatest_scale = std::max(total.greatest_scale, more);
  };
  const auto join = [](Tally& total, const Tally& more) {
    total = {total.links + more.links, total.heavy || more.heavy, std::min(total.least_scale, more.least_scale),
             std::max(total.greatest_scale, more.greatest_scale)};
  };
  const Tally all = parallel_fold(problem.groups.size(), kSolverChunk, Tally{}, add, join);
  const std::size_t nodes = problem.free_velocities.size();
  return {nodes <= kSmallProblem, all.heavy, all.links > 0, 2 * all.links >= nodes, all.least_scale, all.greatest_scale};
}

// Nothing unless floats would be quicker, and can hold the problem.
std::optional<LaneUnits> float_units(const Problem& problem, const ProblemTraits& traits) {
  if (problem.groups.size() < kLeastFloatGroups || !(traits.greatest_scale < kWidestFloatScales * traits.least_scale))
    return std::nullopt;
  const auto power_of_two = [](double value) { return std::ldexp(1.0, std::ilogb(value)); };
  const LaneUnits units{power_of_two(1 / std::sqrt(traits.least_scale * traits.greatest_scale)),
                        power_of_two(problem.speed)};
  const auto is_moderate = [](double value) { return value < kFarthestUnit && value > 1 / kFarthestUnit; };
  if (!is_moderate(units.impulse()) || !is_moderate(units.root_mass) || !is_moderate(units.speed)) return std::nullopt;
  return units;
}

// About the residual that floats cannot get below.
double float_residual(const Problem& problem) {
  const double fastest = parallel_max(problem.groups.size(), kSolverChunk, 0, [&](std::size_t index) {
    const Group& group = problem.groups[index];
    const auto squared = [&](std::uint32_t node, double scale) {
      if (node == kNone) return 0.0;
      const NodeVelocity& free = problem.free_velocities[node];
      return (length_squared(free.linear) + length_squared(free.angular)) * square(scale);
    };
    return std::max(squared(group.a, group.scale_a), squared(group.b, group.scale_b));
  });
  return FLT_EPSILON * (kHeavyRatio + 8 * std::sqrt(fastest) / problem.speed);
}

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
    Block& block = problem.blocks[group.first + group.count - 1];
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
  const auto t0 = __rdtsc(); //DBG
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
  static FILE* dbg = getenv("TRACE") ? fopen(getenv("TRACE"), "w") : nullptr; //DBG
  if (dbg) { const auto t1 = __rdtsc(); int l = 0, lg = 0; for (auto& g : problem.groups) { int k = 0; for (auto& p : problem.points.subspan(g.kind == GroupKind::kLink ? 0 : g.first, g.contact_count())) k += p.impulse != Vec3{}; l += k; lg += k > 0; } fprintf(dbg, "%zu %zu %zu %d %d %d %d %d %d %d %d %llu\n", problem.nodes.size(), problem.groups.size(), problem.points.size(), lg, l, result.iterations, result.newton_iterations, options.is_churning, options.nearly_still, result.has_converged, attempt.traits.heavy, t1 - t0); } //DBG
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

  problem.expand_contacts();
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
    problem.expand_contacts();
  }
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
