#include "core/rigid/contact/impacts.h"

#include "core/rigid/drives/strain.h"
#include "core/rigid/glue/glue_loads.h"
#include "core/rigid/island/activity.h"
#include "core/rigid/island/joint_loads.h"
#include "core/rigid/island/joint_targets.h"

namespace kiln {
namespace {

// Impacts that are resolved ahead are taken in this many slices of the substep. Those of one body within a slice count
// as simultaneous. It is chosen, as a trade between their order and the number of solves.
constexpr int kSlices = 4;

// An impact can rattle between bodies for ever. So each link that it has reached pays for so many solves of a link, and
// the contact solve takes what is left when those are spent. A row of n balls that is struck by n more needs n / 2.
constexpr std::size_t kFirstSolves = 2000, kSolvesForEachLink = 256, kCrowdedSolvesForEachLink = 8;

// A round goes on from where a failed solve stopped, but against a blocked drive every round fails, and at great cost.
constexpr int kMostFailures = 16;

// Of the fastest closing speed: a solve that is left with a greater error has found no answer.
constexpr double kRoughAnswer = 0.03;

}  // namespace

// Newton's law of restitution: each contact that closes must open at its restitution times that speed.
bool ImpactSolver::solve(Island& island, ContactProblem& problem, double bounce_share, std::vector<Twist>& changes,
                         std::vector<Vec3>& impulses) {
  problem.build(island, [&](const IslandPair& pair, const Contact& contact) {
    const ImpactReach::Closing closing = reach_.closing_of(island, pair, contact);
    if (!closing.touching || (pair.bouncy && !closing.is_struck)) return ContactTarget::ignore(contact);
    const double rebound = closing.is_struck ? bounce_share * pair.state->surface.restitution * closing.speed : 0;
    return ContactTarget{imposed_velocity(pair, contact) - contact.normal * rebound, pair.state->surface.friction};
  });
  problem.build_joints(
      island, [&](const IslandJoint& joint, std::uint32_t block) { return impact_target(island, joint, block); });
  const double fastest = reach_.fastest(), share = is_exact_ ? 1e-3 : 1e-2;
  const SolveResult result = problem.solve(island, velocities_, {fastest * share, is_exact_}, island.solver);
  island.log.count(result);
  if (!result.has_converged) {
    const double residual = result.residual.value * fastest * share / island.model->gravity_speed();
    island.log.residual.raise(problem.worst_of(island, {residual, result.residual.group}));
    if (is_exact_ && has_drive(island)) ++failures_;
  }
  impulses.resize(problem.contact_block_count());
  for (const std::uint32_t n : reach_.nodes()) changes[n] = {};
  problem.for_changes([&](std::uint32_t node, const Twist& change) { changes[node] = change; });
  for (std::uint32_t block = 0; block < impulses.size(); ++block) impulses[block] = problem.impulse_of(block);
  return result.has_converged || result.residual.value * share < kRoughAnswer;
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
    PendingImpact impact{island.time + reach_.time_of(std::min(pair.node_a, pair.node_b))};
    Contact middle;
    std::uint32_t block = problem.first_block_of(g);
    for (const Contact& contact : pair.contacts()) {
      island.add_reaction(pair, contact, impulses_[block], true);
      const double impulse = dot(impulses_[block++], contact.normal);
      if (impulse <= 0) continue;
      impact.speed = std::max(impact.speed, reach_.closing_of(island, pair, contact).speed);
      impact.impulse += impulse;
      middle.normal += contact.normal * impulse;
      middle.arm_a += contact.arm_a * impulse;
      middle.arm_b += contact.arm_b * impulse;
    }
    if (impact.speed > island.model->bounce_speed) note_impact(island, pair, impact.speed);
    if (impact.speed <= least_event_speed(*island.model, pair)) continue;
    island.add_impact_event(
        pair, {normalized_or(middle.normal, kUnitY), middle.arm_a / impact.impulse, middle.arm_b / impact.impulse},
        impact);
  }
}

// With friction, or with several contacts, Newton's law can add energy. Then the bounce is cut to where it adds none:
// the work is a parabola in the share, and is not positive with no bounce at all.
void ImpactSolver::limit_bounce(Island& island, ContactProblem& problem) {
  double scale = 0;
  for (const Vec3& impulse : impulses_) scale += length(impulse) * reach_.fastest();
  const double whole = work_done(island, problem, 1);
  if (whole <= 1e-9 * scale) return;
  solve(island, problem, 0, inelastic_changes_, inelastic_impulses_);
  const double none = std::min(0.0, work_done(island, problem, 0)), half = work_done(island, problem, 0.5);
  const double a = 2 * (whole + none) - 4 * half, b = whole - none - a;
  const double divisor = b + std::sqrt(std::max(0.0, b * b - 4 * a * none));
  const double share = divisor > 0 ? std::clamp(-2 * none / divisor, 0.0, 1.0) : 0;
  for (const std::uint32_t n : reach_.nodes()) changes_[n] = changes_[n] * share + inelastic_changes_[n] * (1 - share);
  for (std::size_t i = 0; i < impulses_.size(); ++i)
    impulses_[i] = impulses_[i] * share + inelastic_impulses_[i] * (1 - share);
}

// Where friction locks, as under a slider that is driven into the floor at a shallow angle, no impulse can make a
// contact open (Painleve's paradox). The bodies then stop without a bounce.
void ImpactSolver::solve_bounce(Island& island, ContactProblem& problem) {
  const PairPeak residual = island.log.residual;
  const auto bounces = [&](std::uint32_t p) { return island.pairs[p].bouncy; };
  if (!solve(island, problem, 1, changes_, impulses_) && is_exact_ && std::ranges::any_of(problem.pairs(), bounces)) {
    island.log.residual = residual;
    solve(island, problem, 0, changes_, impulses_);
    return;
  }
  limit_bounce(island, problem);
}

void ImpactSolver::strike(Island& island, ContactProblem& problem, std::span<Twist> shifts) {
  for (const std::uint32_t n : reach_.nodes()) velocities_[n] = reach_.velocity_of(island, n);
  problem.choose(island, reach_.pairs(), reach_.joints());
  solve_bounce(island, problem);
  // An impact that splits a cluster is given as far as the glue bore it. The next round finds the rest.
  const BorneLoad borne = bear_impulses(island, problem, 0, impulses_);
  if (borne.splits) {
    problem.keep_share(borne.share);
    for (const std::uint32_t n : reach_.nodes()) changes_[n] = changes_[n] * borne.share;
    for (Vec3& impulse : impulses_) impulse *= borne.share;
    reach_.note_new_pairs(island);
    is_exact_ = !is_crowded(island);
  }
  log_impacts(island, problem);
  bear_loads(island, problem, 0);
  for (const std::uint32_t n : reach_.nodes()) {
    Twist& velocity = island.bodies[n].motion.velocity;
    velocity = velocity + changes_[n];
    shifts[n] = shifts[n] - changes_[n] * reach_.time_of(n);
  }
}

void ImpactSolver::unload_opening_contacts(Island& island) {
  for (const IslandPair& pair : island.pairs) {
    if (!pair.loaded) continue;
    for (Contact& contact : pair.contacts()) {
      if (contact.is_loaded() &&
          dot(contact.normal, expected_velocity(island, pair, contact)) > island.model->bounce_speed / 10)
        contact.force = {};
    }
  }
}

void ImpactSolver::resolve(Island& island, ContactProblem& problem, ImpactKinds kinds, double horizon,
                           std::span<const Twist> accelerations, std::span<Twist> shifts) {
  island.touched = true;
  is_exact_ = !is_crowded(island);
  failures_ = 0;
  make_joint_rows(island, island.time + island.model->instant(), Side::kAfter);
  for (auto* twists : {&velocities_, &changes_, &inelastic_changes_}) twists->resize(island.size());
  reach_.begin(island, kinds, accelerations, shifts);

  std::size_t spent = 0;
  const auto can_go_on = [&] {
    const std::size_t allowance = is_exact_ ? kSolvesForEachLink : kCrowdedSolvesForEachLink;
    return failures_ < kMostFailures && spent < kFirstSolves + allowance * reach_.links_reached();
  };
  const int slices = horizon > 0 ? kSlices : 1;
  for (int slice = 0; slice < slices; ++slice) {
    reach_.begin_slice(island, horizon * slice / slices, horizon * (slice + 1) / slices);
    while (can_go_on() && reach_.find_round(island)) {
      strike(island, problem, shifts);
      // In a crowd, a round that shakes a cluster pays for its pieces, whose pairs and glue it has to look at.
      spent += std::max(reach_.pairs().size() + reach_.joints().size(), is_exact_ ? 0 : reach_.nodes().size() / 2);
    }
  }

  for (BodyState& body : island.bodies) body.expected = body.motion.velocity;
  unload_opening_contacts(island);
}

}  // namespace kiln
