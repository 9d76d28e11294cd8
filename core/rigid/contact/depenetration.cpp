#include "core/rigid/contact/depenetration.h"

#include "core/rigid/glue/cluster_motion.h"
#include "core/rigid/island/activity.h"
#include "core/rigid/island/joint_targets.h"

namespace kiln {
namespace {

// As shares of the overlap limit. They are chosen, as a trade between keeping well within it and solving seldom.
constexpr double kUrgentDepth = 0.4;  // is removed at once
constexpr double kLeftDepth = 0.1;    // is left in a churning pile, where chasing less is wasted work

// Lesser overlaps are removed where they would last: under a load, in an island that is not crowded or is coming to
// rest. The depth is chosen well above the slop, within which the solver's own residual moves a gap.
constexpr double kLastingBands = 8;  // dead bands

// Chosen so that bodies which start inside each other part gently, and the work in a step is bounded.
constexpr double kPartingRate = 1;     // sizes a second
constexpr double kFarthestMove = 0.5;  // of a body's radius, in one round
constexpr int kRounds = 9, kLocalRounds = 2;
// Rubble that is wedged between clusters has no way out until they break, so more rounds would gain nothing.
constexpr int kJammedRounds = 3;

bool has_lasting_overlap(const IslandPair& pair) {
  if (pair.depth == 0 || !pair.loaded) return false;
  return pair.depth * pair.state->scale.overlap_limit > kLastingBands * pair.state->scale.dead_band;
}

bool is_parting(const IslandPair& pair) { return pair.has_allowance && !pair.set->crushed; }

// Summed over the pairs that are parting, in the steps that it would take each of them.
double parting_left(const Island& island) {
  double steps = 0;
  for (const IslandPair& pair : island.pairs) {
    if (is_parting(pair)) steps -= pair.set->lowest_gap / (kPartingRate * pair.state->scale.size);
  }
  return steps / (island.end - island.start);
}

// For each of n bodies in one place to leave all the others at the full rate, the outermost would have to go n / 2
// times as fast. So while a crowd is coming apart at all, no pair in it is hurried.
void let_crowd_part(Island& island) {
  for (IslandPair& pair : island.pairs) {
    if (!is_parting(pair)) continue;
    pair.set->allowance = std::max(pair.set->allowance, -pair.set->lowest_gap);
    pair.summarise();
  }
}

// The moves come from linearised contacts, which offer a wedged body a way out that is very far off. So they are cut
// short where they would take a body beyond what its contacts describe.
void make_moves(Island& island, std::span<Twist> moves, std::span<double> moved) {
  const RigidModel& model = *island.model;
  const double share = parallel_min(island.joints.empty() ? island.size() : 0, kCheapLoopChunk, 1, [&](std::size_t n) {
    if (moves[n] == Twist{}) return 1.0;
    const double farthest = kFarthestMove * model.bodies[island.ids[n]].collider->radius;
    return farthest / std::max(farthest, surface_speed(model, island.ids[n], moves[n]));
  });
  parallel_for(island.size(), 4 * kIslandChunk, [&](std::size_t n) {
    if (moves[n] == Twist{}) return;
    moves[n] = moves[n] * share;
    displace(island.bodies[n].motion.pose, moves[n]);
    moved[n] += surface_speed(model, island.ids[n], moves[n]);
  });
}

}  // namespace

void allow_start_overlaps(Island& island) {
  const auto just_placed = [&](std::uint32_t node) { return node != kNone && island.bodies[node].just_placed; };
  for (IslandPair& pair : island.pairs) {
    if (pair.is_inert) continue;
    ContactSet& set = *pair.set;
    const PairScale& scale = pair.state->scale;
    if (set.allowance > 0) {
      set.allowance = std::max(
          0.0, std::min(set.allowance, -set.lowest_gap) - kPartingRate * scale.size * (island.end - island.start));
    } else if ((just_placed(pair.node_a) || just_placed(pair.node_b)) &&
               set.lowest_gap < -kLastingBands * scale.dead_band) {
      set.allowance = -set.lowest_gap;
      if (set.allowance > scale.overlap_limit) island.log.began_inside.push_back({set.allowance, pair.a, pair.b});
    }
    pair.summarise();
    if (!is_parting(pair) || set.allowance <= scale.overlap_limit) continue;
    for (const std::uint32_t node : {island.rigid_body_of(pair.node_a), island.rigid_body_of(pair.node_b)}) {
      if (node != kNone) note_struck(island, node, true);
    }
    if (is_churning(island)) island.nearly_still = false;
  }
}

void Depenetrator::solve_whole(Island& island, ContactProblem& problem, bool tidy, double finest) {
  // The solver's velocities are displacements here.
  problem.choose_all(island);
  problem.build(island, [&](const IslandPair& pair, const Contact& contact) {
    if (pair.set->crushed) return ContactTarget::ignore(contact);
    const double left = pair.set->allowance + (tidy ? 0 : kLeftDepth * pair.state->scale.overlap_limit);
    const double room = tidy && contact.gap > 0 ? contact.gap
                        : tidy                  ? std::min(0.0, contact.gap + left)
                                                : contact.gap + left;
    return ContactTarget{contact.normal * room};
  });
  problem.build_joints(
      island, [&](const IslandJoint& joint, std::uint32_t block) { return closing_target(island, joint, block); });
  SolverMemory memory = island.solver;
  const ContactProblem::Scales scales{.speed = finest / 4 / island.model->accuracy.tolerance,
                                      .intolerable = rubble_overlap_limit(island) / 2};
  island.log.count(problem.solve(island, moves_, scales, memory));
  island.solver.newton_debt = std::max(island.solver.newton_debt, memory.newton_debt);

  problem.for_changes([&](std::uint32_t node, const Twist& move) { moves_[node] = move; });
}

void Depenetrator::update_gaps(Island& island) const {
  parallel_for(island.pairs.size(), kIslandChunk, [&](std::size_t p) {
    IslandPair& pair = island.pairs[p];
    const auto moves = [&](std::uint32_t node) { return node != kNone && moves_[node] != Twist{}; };
    if (!moves(pair.node_a) && !moves(pair.node_b)) return;
    double& lowest = pair.set->lowest_gap = kInfinity;
    for (Contact& contact : pair.contacts()) {
      contact.gap +=
          dot(contact.normal, relative_motion(pair, contact, [&](std::uint32_t node) { return moves_[node]; }));
      lowest = std::min(lowest, contact.gap);
    }
    pair.summarise();
  });
}

void Depenetrator::remove(Island& island, ContactProblem& problem, std::span<double> moved) {
  const bool is_fine = !is_crowded(island) && island.model->accuracy.splits_finely;
  const bool tidy = is_fine || island.nearly_still;
  bool may_solve_locally = !tidy && island.joints.empty();
  const int rounds = is_churning(island) && !island.clusters.empty() ? kJammedRounds : kRounds;
  const bool crowd_parts = is_churning(island) && any_pair(island, is_parting);
  const double left_to_part = crowd_parts ? parting_left(island) : 0;
  for (int round = 0; round < rounds; ++round) {
    const double urgent = round == 0 ? kUrgentDepth : 1.5 * kUrgentDepth;
    double finest = parallel_min(island.pairs.size(), 2 * kCheapLoopChunk, kInfinity, [&](std::size_t p) {
      const IslandPair& pair = island.pairs[p];
      const bool is_due = pair.depth > urgent || (tidy && round == 0 && has_lasting_overlap(pair));
      if (!is_due) return kInfinity;
      return tidy ? pair.state->scale.dead_band : pair.overlap_limit * kLeftDepth;
    });
    make_joint_rows(island, island.time, Side::kAfter);
    for (const IslandJoint& joint : island.joints) {
      if (island.rigid_body_of(joint.node_a) == island.rigid_body_of(joint.node_b)) continue;
      const double tolerance = joint_tolerance(island, joint);
      if (joint.error > tolerance) finest = std::min(finest, tolerance / 20);
    }
    if (finest == kInfinity) return;

    moves_.assign(island.size(), Twist{});
    if (may_solve_locally && round < kLocalRounds) {
      if (!local_.solve(island, kLeftDepth, moves_)) may_solve_locally = false;
    } else {
      solve_whole(island, problem, tidy, finest);
    }
    make_moves(island, moves_, moved);
    align_pieces(island);
    const auto is_far = [&](const IslandPair& pair) { return pair.depth > (is_fine ? kLeftDepth : 10); };
    if (any_pair(island, is_far) || (is_fine && !island.joints.empty())) {
      is_moved_.resize(island.size());
      for (std::size_t n = 0; n < island.size(); ++n) is_moved_[n] = moved[n] > 0 ? 1 : 0;
      island.collide(WarmStart::kFromNow, is_moved_);
    } else {
      update_gaps(island);
    }
    if (crowd_parts && parting_left(island) < left_to_part - 0.5) let_crowd_part(island);
  }
}

void log_overlap(Island& island) {
  const auto log_pair = [&](StepLog& log, std::size_t p) {
    const IslandPair& pair = island.pairs[p];
    if (pair.yields) {
      log.crushed.push_back({pair.set->allowance, pair.a, pair.b});
      log.overlap.raise(log.crushed.back());
    }
    if (pair.has_allowance) log.shown_overlap = std::max(log.shown_overlap, -pair.set->lowest_gap);
    if (pair.depth == 0) return;
    log.excess.raise({pair.depth, pair.a, pair.b});
    const double depth = pair.depth * pair.overlap_limit;
    log.overlap.raise({depth, pair.a, pair.b});
    if (pair.depth <= 1 || island.kinematic_bodies.empty()) return;
    const auto presses = [&](const KinematicBody& kinematic) { return &kinematic.placement == pair.fixed; };
    if (std::ranges::any_of(island.kinematic_bodies, presses)) log.crushed.push_back({depth, pair.a, pair.b});
  };
  if (island.pairs.size() > 2 * kCheapLoopChunk) {
    const auto join = [](StepLog& log, const StepLog& more) { log.add(more); };
    return island.log.add(parallel_fold(island.pairs.size(), 2 * kCheapLoopChunk, StepLog{}, log_pair, join));
  }
  for (std::size_t p = 0; p < island.pairs.size(); ++p) log_pair(island.log, p);
}

}  // namespace kiln
