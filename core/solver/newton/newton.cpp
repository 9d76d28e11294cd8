#include "core/solver/newton/newton.h"

#include <numeric>

#include "core/base/cpu_clones.h"

namespace kiln {
namespace {

// Of the problem's speed: a contact that is slower is still.
constexpr double kStillShare = 1e-3;

// Two rows that contradict each other can at best share their error, and their impulses then grow without end. So an
// iterate with impulses this many times those it began with must gain more than that.
constexpr double kWildGrowth = 1e4;

// Row x of block_velocity.
double normal_velocity(const Group& group, const Block& block, const std::vector<NodeVelocity>& velocities) {
  const auto of_side = [&](std::uint32_t node, double scale, const Vec3& angular) {
    return node == kNone
               ? 0
               : dot(block.direction.x, velocities[node].linear) * scale + dot(angular, velocities[node].angular);
  };
  return of_side(group.b, group.scale_b, block.angular_b.x) - of_side(group.a, group.scale_a, block.angular_a.x);
}

double dot(const NodeVelocity& a, const NodeVelocity& b) { return dot(a.linear, b.linear) + dot(a.angular, b.angular); }

// One side of a block's Jacobian: its three rows, over the six unknowns of a node.
using NodeRows = std::array<Vec6, 3>;

NodeRows node_rows(const Mat3& direction, double scale, const Mat3& angular, double sign) {
  const auto row = [&](const Vec3& d, const Vec3& t) {
    return Vec6{d.x * scale * sign, d.y * scale * sign, d.z * scale * sign, t.x * sign, t.y * sign, t.z * sign};
  };
  return {row(direction.x, angular.x), row(direction.y, angular.y), row(direction.z, angular.z)};
}

// A slope never couples the normal with the rows across it.
NodeRows times(const Mat3& slope, const NodeRows& rows) {
  NodeRows result;
#pragma GCC unroll 6
  for (int j = 0; j < 6; ++j) {
    result[0][j] = slope.x.x * rows[0][j];
    result[1][j] = slope.y.y * rows[1][j] + slope.z.y * rows[2][j];
    result[2][j] = slope.y.z * rows[1][j] + slope.z.z * rows[2][j];
  }
  return result;
}

// sum += left' right
void add_product(const NodeRows& left, const NodeRows& right, Block6& sum) {
  const NodeRows kept = right;
  for (int i = 0; i < 6; ++i) {
    const double x = left[0][i], y = left[1][i], z = left[2][i];
#pragma GCC unroll 6
    for (int j = 0; j < 6; ++j) sum[i][j] += x * kept[0][j] + y * kept[1][j] + z * kept[2][j];
  }
}

template <class Visit>
void for_blocks(const Problem& problem, const Visit& visit) {
  for (const Group& group : problem.groups) {
    for (std::uint32_t i = group.first; i < group.first + group.count; ++i) visit(group, problem.blocks[i], i);
  }
}

}  // namespace

double NewtonSolver::prepare(const Problem& problem) {
  pairs_.clear();
  for (const Group& group : problem.groups) {
    if (group.a != kNone && group.b != kNone) pairs_.push_back({group.a, group.b});
  }
  matrix_.analyse(problem.free_velocities.size(), pairs_);
  // Measured: assembly and line search cost about 25 Gauss-Seidel iterations, and an iteration does a block in the time
  // of 80 flops here.
  return 25 + matrix_.factor_flops() / (80.0 * static_cast<double>(problem.block_count()));
}

void NewtonSolver::set_laws(const Problem& problem, const std::vector<Vec3>& impulses,
                            std::vector<BlockLaw>& laws) const {
  for (const Group& group : problem.groups) {
    if (group.kind == GroupKind::kLink) {
      laws[group.first] = {group.link.low, group.link.high, group.link.radius};
      continue;
    }
    double load = 0;
    const std::uint32_t end = group.first + group.contact_count();
    for (std::uint32_t i = group.first; i < end; ++i) {
      const double normal = std::max(0.0, impulses[i].x);
      laws[i] = {0, kInfinity, problem.blocks[i].friction * normal};
      load += normal;
    }
    if (group.kind == GroupKind::kResistedContacts) {
      laws[end] = {-group.spinning * load, group.spinning * load, problem.blocks[end].friction * load};
    }
  }
}

// A penalty follows the mass that its contact carries, not that of the two bodies, or a light body under a heavy one
// would take thousands of rounds.
void NewtonSolver::freeze(const Problem& problem, double stiffness) {
  set_laws(problem, multipliers_, laws_);
  for_blocks(problem, [&](const Group& group, const Block& /*block*/, std::uint32_t i) {
    const double loaded_mass = masses_[i] + length(multipliers_[i]) / problem.speed;
    weights_[i] = 1 / loaded_mass;
    // A joint has no choice of contacts to feel its way to, and is stiff from the start.
    const double factor = group.direct ? std::max(stiffness, 1e6) : stiffness;
    penalties_[i] = std::min(factor * loaded_mass, 1e11 * masses_[i]);
    laws_[i].softness = 1 / (1 + penalties_[i] * group.link.compliance);
  });
}

// Brings u, the impulses and the imbalance up to date with the velocities.
KILN_HOT NewtonSolver::Residuals NewtonSolver::evaluate(const Problem& problem) {
  const std::size_t nodes = imbalance_.size();
  for (std::size_t n = 0; n < nodes; ++n) {
    imbalance_[n] = {problem.free_velocities[n].linear - velocities_[n].linear,
                     problem.free_velocities[n].angular - velocities_[n].angular};
    loads_[n] = 0;
  }
  for_blocks(problem, [&](const Group& group, const Block& block, std::uint32_t i) {
    is_idle_[i] = 0;
    if (i < group.first + group.contact_count() && multipliers_[i] == Vec3{} && expected_[i].x <= 0) {
      u_[i] = {normal_velocity(group, block, velocities_) + block.bias.x, 0, 0};
      impulses_[i] = {};
      is_idle_[i] = u_[i].x > kStillShare * problem.speed ? 1 : 0;
      if (is_idle_[i] != 0) return;
    }
    u_[i] = block_velocity(group, block, velocities_) + block.bias;
    impulses_[i] = laws_[i].project(multipliers_[i] - u_[i] * penalties_[i]);
    if (impulses_[i] == Vec3{}) return;
    apply_impulse(group, block, impulses_[i], imbalance_);
    if (group.a != kNone) loads_[group.a] += max_component(abs(impulses_[i]));
    if (group.b != kNone) loads_[group.b] += max_component(abs(impulses_[i]));
  });

  Residuals residuals;
  set_laws(problem, impulses_, trial_laws_);
  for (std::uint32_t g = 0; g < problem.groups.size(); ++g) {
    const Group& group = problem.groups[g];
    for (std::uint32_t i = group.first; i < group.first + group.count; ++i) {
      if (is_idle_[i] != 0) continue;
      const double loaded_mass = masses_[i] + max_component(abs(impulses_[i])) / problem.speed;
      trial_laws_[i].softness = 1 / (1 + loaded_mass * group.link.compliance);
      const Vec3 error = impulses_[i] - trial_laws_[i].project(impulses_[i] - u_[i] * loaded_mass);
      const double value = length(error) / (loaded_mass * problem.speed);
      if (!(value <= residuals.contact.value)) residuals.contact = {value, g};
    }
    for (const auto& [node, scale] : {std::pair(group.a, group.scale_a), std::pair(group.b, group.scale_b)}) {
      if (node == kNone) continue;
      const double allowed = problem.speed / scale + loads_[node] * scale;
      residuals.momentum = std::max(residuals.momentum, std::sqrt(dot(imbalance_[node], imbalance_[node])) / allowed);
    }
  }
  return residuals;
}

// Solves (I + J'GJ) step = imbalance, where G is the penalty times the slope of the projection.
KILN_HOT bool NewtonSolver::find_direction(const Problem& problem, bool first) {
  matrix_.clear();
  for (std::uint32_t n = 0; n < step_.size(); ++n) {
    for (int k = 0; k < 6; ++k) matrix_.diagonal(n)[k][k] = 1;
    const auto& [linear, angular] = imbalance_[n];
    unknowns_[n] = {linear.x, linear.y, linear.z, angular.x, angular.y, angular.z};
  }
  std::size_t pair = 0;
  for (const Group& group : problem.groups) {
    Block6 coupling{};
    bool couples = false;
    for (std::uint32_t i = group.first; i < group.first + group.count; ++i) {
      if (is_idle_[i] != 0) continue;
      const Block& block = problem.blocks[i];
      // A contact that is still, but has no load yet, is taken to hold.
      const bool holds = first && group.kind != GroupKind::kLink && length(u_[i]) < kStillShare * problem.speed;
      const Mat3 slope = holds ? diagonal({1, block.friction > 0 ? 1.0 : 0.0, block.friction > 0 ? 1.0 : 0.0})
                               : laws_[i].slope(multipliers_[i] - u_[i] * penalties_[i], expected_[i]);
      slopes_[i] = slope * penalties_[i];
      if (slope == Mat3{}) continue;
      couples = true;
      const NodeRows a = node_rows(block.direction, group.scale_a, block.angular_a, -1);
      const NodeRows b = node_rows(block.direction, group.scale_b, block.angular_b, 1), stiff_b = times(slopes_[i], b);
      if (group.a != kNone) add_product(a, times(slopes_[i], a), matrix_.diagonal(group.a));
      if (group.b != kNone) add_product(b, stiff_b, matrix_.diagonal(group.b));
      if (group.a != kNone && group.b != kNone) add_product(a, stiff_b, coupling);
    }
    if (group.a == kNone || group.b == kNone) continue;
    if (couples) matrix_.add_coupling(pair, coupling);
    ++pair;
  }
  if (!matrix_.factorise()) return false;
  matrix_.solve(unknowns_);
  for (std::size_t n = 0; n < step_.size(); ++n) {
    const Vec6& x = unknowns_[n];
    step_[n] = {{x[0], x[1], x[2]}, {x[3], x[4], x[5]}};
  }
  for_blocks(problem, [&](const Group& group, const Block& block, std::uint32_t i) {
    u_step_[i] =
        is_idle_[i] != 0 ? Vec3{normal_velocity(group, block, step_), 0, 0} : block_velocity(group, block, step_);
    expected_[i] = is_idle_[i] != 0 ? Vec3{} : impulses_[i] - slopes_[i] * u_step_[i];
  });
  return true;
}

// Moves along the step to where the convex function has nearly stopped falling, by bracketed secants on its slope.
void NewtonSolver::search_line(const Problem& problem) {
  double first_slope = 0, curvature = 0;
  for (std::size_t n = 0; n < step_.size(); ++n) {
    first_slope -= dot(imbalance_[n], step_[n]);
    curvature += dot(step_[n], step_[n]);
  }
  double listed_until = 0;
  const auto slope_at = [&](double t) {
    if (t > listed_until) {
      listed_until = t;
      on_line_.clear();
      for (std::uint32_t i = 0; i < problem.blocks.size(); ++i) {
        if (is_idle_[i] == 0 || u_[i].x + u_step_[i].x * t < 0) on_line_.push_back(i);
      }
    }
    double slope = first_slope + curvature * t;
    for (const std::uint32_t i : on_line_) {
      const Vec3 impulse = laws_[i].project(multipliers_[i] - (u_[i] + u_step_[i] * t) * penalties_[i]);
      slope -= dot(impulse - impulses_[i], u_step_[i]);
    }
    return slope;
  };
  double low = 0, low_slope = first_slope, high = kInfinity, high_slope = 0, t = 1;
  for (int trial = 0; trial < 30 && first_slope < 0; ++trial) {
    const double slope = slope_at(t);
    if (std::abs(slope) <= -0.05 * first_slope) break;
    (slope < 0 ? low : high) = t;
    (slope < 0 ? low_slope : high_slope) = slope;
    const double share = trial % 2 == 0 ? std::clamp(low_slope / (low_slope - high_slope), 0.01, 0.99) : 0.5;
    t = high == kInfinity ? 4 * t : low + (high - low) * share;
  }
  for (std::size_t n = 0; n < step_.size(); ++n) {
    velocities_[n].linear += step_[n].linear * t;
    velocities_[n].angular += step_[n].angular * t;
  }
}

NewtonResult NewtonSolver::solve(Problem& problem, int max_iterations, double tolerance, double to_beat) {
  const std::size_t nodes = problem.free_velocities.size(), blocks = problem.blocks.size();
  for (auto* values : {&masses_, &penalties_, &weights_}) values->resize(blocks);
  for (auto* values : {&multipliers_, &u_, &impulses_, &u_step_}) values->resize(blocks);
  laws_.resize(blocks);
  trial_laws_.resize(blocks);
  slopes_.resize(blocks);
  is_idle_.resize(blocks);
  imbalance_.resize(nodes);
  step_.resize(nodes);
  loads_.resize(nodes);
  unknowns_.resize(nodes);
  velocities_.assign(problem.velocities.begin(), problem.velocities.begin() + nodes);
  for_blocks(problem, [&](const Group& group, const Block& block, std::uint32_t i) {
    masses_[i] = 1 / mobility(group, block, 0, 0);
    multipliers_[i] = block.impulse;
  });
  expected_ = multipliers_;
  mixer_.restart();

  const auto greatest = [](const std::vector<Vec3>& impulses) {
    return std::accumulate(impulses.begin(), impulses.end(), 0.0, [](double most, const Vec3& impulse) {
      return std::max(most, max_component(abs(impulse)));
    });
  };
  const double wild_impulse = kWildGrowth * greatest(multipliers_);

  NewtonResult result;
  double stiffness = std::clamp(10 / to_beat, 10.0, 1e5);
  int inner_steps = 0;
  double last_round = to_beat;
  freeze(problem, stiffness);
  for (int round = 0; round < 3 * max_iterations; ++round) {
    const Residuals now = evaluate(problem);
    const double worst = std::max(now.contact.value, now.momentum);
    // An iterate that is out of balance can hide behind huge impulses, which make its own residual look small.
    const auto is_runaway = [&] {
      return worst > std::max(tolerance, to_beat / 4) && wild_impulse > 0 && greatest(impulses_) > wild_impulse;
    };
    if (now.momentum < 0.03 && worst < std::min(to_beat, result.residual.value) && !is_runaway()) {
      result.residual = {worst, now.contact.group};
      std::copy(velocities_.begin(), velocities_.end(), problem.velocities.begin());
      for (std::size_t i = 0; i < blocks; ++i) problem.blocks[i].impulse = impulses_[i];
    }
    // What is left over now is what the next step starts from, so the first iterations aim lower.
    if (worst <= (result.iterations < 2 ? tolerance / 100 : tolerance) || result.iterations == max_iterations) break;
    if (inner_steps > 0 && now.momentum < 0.3 * std::min(now.contact.value, 0.1)) {
      mixer_.mix(multipliers_, impulses_, weights_);
      // Stiffer rounds are harder but go further: take them when this one was easy, or got nowhere.
      const bool stalled = now.contact.value > last_round / 2;
      last_round = now.contact.value;
      if ((inner_steps <= 2 || stalled) && stiffness < 1e7) {
        stiffness *= 10;
        mixer_.restart();
      }
      freeze(problem, stiffness);
      expected_ = multipliers_;
      inner_steps = 0;
      continue;
    }
    if (!find_direction(problem, result.iterations == 0)) break;
    search_line(problem);
    ++inner_steps;
    ++result.iterations;
  }
  return result;
}

}  // namespace kiln
