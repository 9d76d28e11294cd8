#include "core/rigid/contact/impacts.h"

#include "core/rigid/island/joint_loads.h"
#include "core/rigid/island/joint_targets.h"

namespace kiln {
namespace {

// Impacts that are resolved ahead are ordered in this many slices of the substep. It is chosen, as a trade between
// their timing and the number of solves.
constexpr int kSlices = 4;

bool counts(const IslandPair& pair, ImpactKinds kinds) {
  return pair.contact_count > 0 && (pair.bouncy || kinds == ImpactKinds::kAll);
}

double expected_opening(const Island& island, const IslandPair& pair, const Contact& contact) {
  return dot(contact.normal, expected_velocity(island, pair, contact));
}

// A face lands as a whole. Taken a corner at a time, a tilt that is only rounding would send the body spinning.
bool lands_with_its_pair(const IslandPair& pair, const Contact& contact) {
  const PairScale& scale = pair.state->scale;
  return contact.gap <= scale.graze_depth && pair.set->lowest_gap <= 2 * scale.dead_band;
}

// Where friction locks a body in a closing wedge, the solver's impulses grow without bound and hide any error.
bool is_wedged(const Island& island, std::span<const Vec3> impulses, double speed) {
  constexpr double kGreatestLeverage = 400;  // chosen to lie far beyond the levers of real mechanisms
  double mass = 0;
  for (const BodyId body : island.ids) mass += island.model->inertias[body].mass;
  return std::ranges::any_of(impulses,
                             [&](const Vec3& impulse) { return length(impulse) > kGreatestLeverage * mass * speed; });
}

}  // namespace

bool has_impact(const Island& island, ImpactKinds kinds, double horizon, bool even_if_loaded) {
  for (const IslandPair& pair : island.pairs) {
    if (!counts(pair, kinds)) continue;
    for (const Contact& contact : pair.contacts()) {
      if (contact.is_loaded() && !even_if_loaded) continue;
      const double opening = expected_opening(island, pair, contact);
      if (opening >= -island.model->bounce_speed) continue;
      if (is_touching(pair, contact) || contact.gap + opening * horizon < 0) return true;
    }
  }
  return false;
}

double time_of_impact(Island& island, ImpactKinds kinds, double horizon, std::span<const Twist> accelerations) {
  double first = kInfinity;
  for (const IslandPair& pair : island.pairs) {
    if (!counts(pair, kinds)) continue;
    for (Contact& contact : pair.contacts()) {
      if (contact.is_loaded()) continue;
      const double opening = expected_opening(island, pair, contact), gap = std::max(0.0, contact.gap);
      if (is_touching(pair, contact) && opening <= 0) continue;
      // The first root of gap + opening t + gain t^2 / 2, where the speed of approach is the discriminant's root.
      const Vec3 pull = relative_motion(pair, contact, [&](std::uint32_t node) { return accelerations[node]; });
      const double gain = dot(contact.normal, pull * (2 * island.model->lead) + contact.bend);
      const double speed_squared = opening * opening - 2 * gain * gap;
      if (speed_squared <= square(island.model->bounce_speed) || (opening >= 0 && gain >= 0)) continue;
      const double speed = std::sqrt(speed_squared);
      const double time = opening < 0 ? 2 * gap / (speed - opening) : (speed + opening) / -gain;
      contact.awaited = time < 2 * horizon;
      first = std::min(first, time);
    }
  }
  return first;
}

ImpactSolver::Closing ImpactSolver::closing_of(const IslandPair& pair, const Contact& contact) const {
  const double speed =
      -dot(contact.normal, imposed_velocity(pair, contact) +
                               relative_motion(pair, contact, [&](std::uint32_t n) { return velocities_[n]; }));
  if (to_ == 0) return {speed, is_touching(pair, contact) || lands_with_its_pair(pair, contact)};
  const double shift = dot(contact.normal, relative_motion(pair, contact, [&](std::uint32_t n) { return shifts_[n]; }));
  const double gap = contact.gap + shift - speed * (speed > 0 ? to_ : from_);
  return {speed, gap <= (contact.is_loaded() ? pair.state->scale.graze_depth : 2 * pair.state->scale.dead_band)};
}

// Lists the pairs that close fast, among those of bodies that the last round changed.
bool ImpactSolver::find_struck(const Island& island, ImpactKinds kinds) {
  struck_pairs_.clear();
  fastest_ = 0;
  const auto changed = [&](std::uint32_t node) { return node != kNone && changed_[node]; };
  for (std::uint32_t p = 0; p < island.pairs.size(); ++p) {
    const IslandPair& pair = island.pairs[p];
    if (!counts(pair, kinds) || !(changed(pair.node_a) || changed(pair.node_b))) continue;
    double fastest = 0;
    for (const Contact& contact : pair.contacts()) {
      const Closing closing = closing_of(pair, contact);
      if (closing.touching) fastest = std::max(fastest, closing.speed);
    }
    if (fastest > island.model->bounce_speed) struck_pairs_.push_back(p);
    fastest_ = std::max(fastest_, fastest);
  }
  return !struck_pairs_.empty();
}

// Bodies that are jointed, or touch with no restitution, take an impact together, however far they reach.
void ImpactSolver::add_inelastic_contacts(const Island& island) {
  involved_.assign(island.size(), false);
  taken_.assign(island.pairs.size() + island.joints.size(), false);
  struck_joints_.clear();
  const auto reached = [&](const auto& link) {
    return (link.node_a != kNone && involved_[link.node_a]) || (link.node_b != kNone && involved_[link.node_b]);
  };
  const auto take = [&](const auto& link, std::size_t slot) {
    taken_[slot] = true;
    for (const std::uint32_t node : {link.node_a, link.node_b}) {
      if (node != kNone) involved_[node] = true;
    }
  };
  for (const std::uint32_t p : struck_pairs_) take(island.pairs[p], p);
  // Passes go up and down in turn, so that a row is crossed in two of them whichever way it is numbered.
  for (std::size_t known = 0, pass = 0; known < struck_pairs_.size() + struck_joints_.size(); ++pass) {
    known = struck_pairs_.size() + struck_joints_.size();
    for (std::size_t i = 0; i < taken_.size(); ++i) {
      const std::size_t slot = pass % 2 == 0 ? i : taken_.size() - 1 - i;
      if (taken_[slot]) continue;
      if (slot >= island.pairs.size()) {
        const IslandJoint& joint = island.joints[slot - island.pairs.size()];
        if (!joint.state.broken && reached(joint)) {
          take(joint, slot);
          struck_joints_.push_back(slot - island.pairs.size());
        }
        continue;
      }
      const IslandPair& pair = island.pairs[slot];
      const auto touches = [&](const Contact& contact) { return closing_of(pair, contact).touching; };
      if (pair.bouncy || !reached(pair) || std::ranges::none_of(pair.contacts(), touches)) continue;
      take(pair, slot);
      struck_pairs_.push_back(slot);
    }
  }
  std::ranges::sort(struck_pairs_);
  std::ranges::sort(struck_joints_);
}

// Newton's law of restitution: each contact that closes must open at its restitution times that speed.
void ImpactSolver::solve(Island& island, ContactProblem& problem, double bounce_share, std::vector<Twist>& changes,
                         std::vector<Vec3>& impulses) {
  const double slowest = island.model->bounce_speed;
  problem.build(island, [&](const IslandPair& pair, const Contact& contact) {
    const Closing closing = closing_of(pair, contact);
    // A bouncy contact that is not closing yet waits for its turn.
    if (!closing.touching || (pair.bouncy && closing.speed <= slowest)) return ContactTarget::ignore(contact);
    const double rebound = closing.speed > slowest ? bounce_share * pair.state->surface.restitution * closing.speed : 0;
    return ContactTarget{imposed_velocity(pair, contact) - contact.normal * rebound, pair.state->surface.friction};
  });
  problem.build_joints(
      island, [&](const IslandJoint& joint, std::uint32_t block) { return impact_target(island, joint, block); });
  const bool few = struck_pairs_.size() + struck_joints_.size() <= 16;
  const double share = few ? 1e-3 : 1e-2;
  const SolveResult result = problem.solve(island, velocities_, {fastest_ * share, few}, island.solver);
  island.log.count(result);
  changes.assign(island.size(), Twist{});
  impulses.resize(problem.contact_block_count());
  problem.for_changes([&](std::uint32_t node, const Twist& change) { changes[node] = change; });
  for (std::uint32_t block = 0; block < impulses.size(); ++block) impulses[block] = problem.impulse_of(block);
  if (few && !island.kinematic_bodies.empty() &&
      (result.residual.value * share > 0.2 || is_wedged(island, impulses, fastest_)))
    island.jammed = true;
}

// The energy that a blend of the bouncing and the inelastic answer adds, apart from the work of keyframed bodies.
double ImpactSolver::work_done(const Island& island, const ContactProblem& problem, double share) const {
  double work = 0;
  for (std::size_t g = 0; g < problem.pairs().size(); ++g) {
    const IslandPair& pair = island.pairs[problem.pairs()[g]];
    std::uint32_t block = problem.first_block_of(g);
    for (const Contact& contact : pair.contacts()) {
      const Vec3 mean =
          imposed_velocity(pair, contact) + relative_motion(pair, contact, [&](std::uint32_t n) {
            return velocities_[n] +
                   (share == 1 ? changes_[n] : changes_[n] * share + inelastic_changes_[n] * (1 - share)) * 0.5;
          });
      work += dot(mean,
                  share == 1 ? impulses_[block] : impulses_[block] * share + inelastic_impulses_[block] * (1 - share));
      ++block;
    }
  }
  return work;
}

void ImpactSolver::log_impacts(Island& island, const ContactProblem& problem) const {
  for (std::size_t g = 0; g < problem.pairs().size(); ++g) {
    const IslandPair& pair = island.pairs[problem.pairs()[g]];
    PendingImpact impact{island.time + from_};
    Contact middle;
    std::uint32_t block = problem.first_block_of(g);
    for (const Contact& contact : pair.contacts()) {
      const double impulse = dot(impulses_[block++], contact.normal);
      if (impulse <= 0) continue;
      impact.speed = std::max(impact.speed, closing_of(pair, contact).speed);
      impact.impulse += impulse;
      middle.normal += contact.normal * impulse;
      middle.arm_a += contact.arm_a * impulse;
      middle.arm_b += contact.arm_b * impulse;
    }
    if (impact.speed <= least_event_speed(*island.model, pair)) continue;
    island.add_impact_event(
        pair, {normalized_or(middle.normal, kUnitY), middle.arm_a / impact.impulse, middle.arm_b / impact.impulse},
        impact);
  }
}

void ImpactSolver::strike(Island& island, ContactProblem& problem) {
  problem.choose(island, struck_pairs_, struck_joints_);
  solve(island, problem, 1, changes_, impulses_);

  // With friction, or with several contacts, Newton's law can add energy. Then the bounce is cut to where it adds
  // none: the work is a parabola in the share, and is not positive with no bounce at all.
  double scale = 0;
  for (const Vec3& impulse : impulses_) scale += length(impulse) * fastest_;
  const double whole = work_done(island, problem, 1);
  if (whole > 1e-9 * scale) {
    solve(island, problem, 0, inelastic_changes_, inelastic_impulses_);
    const double none = std::min(0.0, work_done(island, problem, 0)), half = work_done(island, problem, 0.5);
    const double a = 2 * (whole + none) - 4 * half, b = whole - none - a;
    const double divisor = b + std::sqrt(std::max(0.0, b * b - 4 * a * none));
    const double share = divisor > 0 ? std::clamp(-2 * none / divisor, 0.0, 1.0) : 0;
    for (std::size_t n = 0; n < changes_.size(); ++n)
      changes_[n] = changes_[n] * share + inelastic_changes_[n] * (1 - share);
    for (std::size_t i = 0; i < impulses_.size(); ++i)
      impulses_[i] = impulses_[i] * share + inelastic_impulses_[i] * (1 - share);
  }

  log_impacts(island, problem);
  bear_loads(island, problem, 0);
  for (std::size_t n = 0; n < changes_.size(); ++n) {
    changed_[n] = changes_[n] != Twist{};
    if (!changed_[n]) continue;
    velocities_[n] = velocities_[n] + changes_[n];
    shifts_[n] = shifts_[n] - changes_[n] * from_;
  }
}

void ImpactSolver::resolve(Island& island, ContactProblem& problem, ImpactKinds kinds, double horizon,
                           std::span<Twist> shifts) {
  shifts_ = shifts;
  island.touched = true;
  make_joint_rows(island, island.time + island.model->instant(), Side::kAfter);
  velocities_.resize(island.size());
  for (std::size_t n = 0; n < island.size(); ++n) velocities_[n] = island.bodies[n].motion.velocity;

  // An impact can rattle between bodies for ever. The contact solve takes what is left when the budget is spent.
  auto budget = static_cast<std::int64_t>(2000 + 4 * (island.pairs.size() + island.joints.size()));
  const int slices = horizon > 0 ? kSlices : 1;
  for (int slice = 0; slice < slices; ++slice) {
    from_ = horizon * slice / slices;
    to_ = horizon * (slice + 1) / slices;
    changed_.assign(island.size(), true);
    while (budget > 0 && !island.jammed && find_struck(island, kinds)) {
      add_inelastic_contacts(island);
      strike(island, problem);
      budget -= static_cast<std::int64_t>(struck_pairs_.size() + struck_joints_.size() + island.pairs.size() / 32);
    }
  }

  if (budget <= 0 && !island.kinematic_bodies.empty() && island.size() <= 8) island.jammed = true;

  for (std::size_t n = 0; n < island.size(); ++n)
    island.bodies[n].expected = island.bodies[n].motion.velocity = velocities_[n];
  for (const IslandPair& pair : island.pairs) {
    for (Contact& contact : pair.contacts()) {
      if (contact.is_loaded() && closing_of(pair, contact).speed < -island.model->bounce_speed / 10) contact.force = {};
    }
  }
}

}  // namespace kiln
