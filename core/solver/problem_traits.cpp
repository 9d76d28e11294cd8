#include "core/solver/problem_traits.h"

#include <cfloat>

#include "core/base/parallel_fold.h"
#include "core/math/twist.h"

namespace kiln {
namespace {

// Newton is always affordable for this many nodes.
constexpr std::size_t kSmallProblem = 12;

// A load of this many times a body's own mass is more than Gauss-Seidel iterations can hold up.
constexpr double kHeavyRatio = 101;

// Fewer groups than this do not fill the lanes of floats.
constexpr std::size_t kLeastFloatGroups = 64;
// The squares of impulses and mobilities must stay in a float's range. The first is the root of a ratio of masses.
constexpr double kWidestFloatScales = 1e6, kFarthestUnit = 1e20;

constexpr std::size_t kGroupChunk = 1024;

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

}  // namespace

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
  const Tally all = parallel_fold(problem.groups.size(), kGroupChunk, Tally{}, add, join);
  const std::size_t nodes = problem.free_velocities.size();
  return {nodes <= kSmallProblem, all.heavy,       all.links > 0,
          2 * all.links >= nodes, all.least_scale, all.greatest_scale};
}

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

double float_residual(const Problem& problem) {
  const double fastest = parallel_max(problem.groups.size(), kGroupChunk, 0, [&](std::size_t index) {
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

}  // namespace kiln
