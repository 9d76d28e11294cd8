#include "core/world/supports.h"

#include <cmath>
#include <utility>

#include "core/base/parallel.h"
#include "core/rigid/island/activity.h"

namespace kiln {
namespace {

// Seconds for which a support that gave way is not tried again. A failed try doubles the cost of a step, so this is
// chosen as many steps.
constexpr double kDisturbedFor = 0.1;

bool is_tied(const Model& model, const State& state, BodyId body) {
  bool tied = state.bodies[body].cluster != nullptr ||
              (!model.scene.springs.empty() && !model.free_motion.sprung_to(body).empty());
  for_joints(model, state, body, [&](std::uint32_t /*joint*/, BodyId /*other*/) { tied = true; });
  return tied;
}

bool is_driven(const Model& model, const State& state, BodyId body) {
  const auto is_kinematic = [&](BodyId other) { return std::ranges::binary_search(model.kinematic_bodies, other); };
  bool driven = false;
  if (!model.kinematic_bodies.empty()) {
    for (const BroadPhase::Link& link : state.broad_phase.links_of(body))
      driven = driven || (state.pairs[link.pair].near && is_kinematic(link.other));
  }
  for_joints(model, state, body, [&](std::uint32_t joint, BodyId other) {
    driven = driven || is_kinematic(other) || std::ranges::binary_search(model.motor_joints, joint);
  });
  return driven;
}

}  // namespace

bool Supports::begin(const Model& model, const State& state) {
  paces_.resize(state.awake.size());
  parallel_for(paces_.size(), kCheapLoopChunk, [&](std::size_t rank) {
    const BodyId id = state.awake[rank];
    const BodyState& body = state.bodies[id];
    const double speed = surface_speed(model, id, body.expected);
    const bool may_bear = speed <= resting_speed(model, id) && !body.just_placed &&
                          state.time >= body.activity.disturbed_at + kDisturbedFor && !is_tied(model, state, id);
    paces_[rank] = may_bear ? Pace::kResting : is_slow(model, id, speed) ? Pace::kSlow : Pace::kMoving;
  });
  const auto has = [&](Pace pace) { return std::ranges::find(paces_, pace) != paces_.end(); };
  return has(Pace::kResting) && has(Pace::kMoving);
}

Supports::Tally Supports::tally_of(const Model& model, const State& state, BodyId body) {
  const Activity& activity = state.bodies[body].activity;
  return {model.inertias[body].mass, is_recent(activity.struck_at, state.time) ? 1U : 0U,
          activity.disturbed_at == state.time ? 1U : 0U,
          state.bodies[body].just_placed || is_driven(model, state, body)};
}

void Supports::add(Tally& total, const Tally& more) {
  total.mass += more.mass;
  total.struck += more.struck;
  total.disturbed += more.disturbed;
  total.needs_all = total.needs_all || more.needs_all;
}

// Whether the resting end of the edge is worth a try as a support. One that outweighs what moves always is, though each
// failure in this step raises the bar. A lighter one is too, unless it is pressed on already or failure is likely.
bool Supports::can_bear(const Model& model, const State& state, const IslandEdge& edge, const Tally& moving) {
  // Every attempt at a step must choose alike, whatever the last did to the contacts.
  const WarmStartBackups::Backup& set = state.pairs[edge.pair].near->backup;
  if (moving.needs_all || set.has_allowance()) return false;
  const double mass = model.inertias[state.awake[edge.other_rank]].mass;
  if (mass > std::ldexp(moving.mass, static_cast<int>(moving.disturbed))) return true;
  return !set.is_loaded() && moving.disturbed < 2 && moving.struck <= kMostStruck;
}

void Supports::add_edges(const Model& model, const State& state, const NearPairs& near,
                         std::span<const std::uint32_t> ranks, std::uint32_t rank) {
  const BodyId body = state.awake[rank];
  for (const auto& [other, pair] : state.broad_phase.links_of(body)) {
    if (ranks[other] != kNone && near.is_near(pair)) frontier_.push_back({rank, ranks[other], pair});
  }
  for_partners(model, state, body, [&](BodyId partner) {
    if (ranks[partner] != kNone) frontier_.push_back({rank, ranks[partner]});
  });
}

// Marks the sets that have a moving body, and lists the bodies of each other set from its root.
void Supports::spread_motion(DisjointSets& sets) {
  next_in_set_.assign(paces_.size(), kNone);
  for (std::uint32_t rank = 0; rank < paces_.size(); ++rank) {
    if (is_moving(rank)) paces_[sets.root_of(rank)] = Pace::kMoving;
  }
  for (std::uint32_t rank = 0; rank < paces_.size(); ++rank) {
    if (paces_[rank] != Pace::kSlow) continue;
    const std::uint32_t root = sets.root_of(rank);
    paces_[rank] = paces_[root];
    if (root != rank) next_in_set_[rank] = std::exchange(next_in_set_[root], rank);
  }
}

// Taking a body in never makes another less likely to be taken, so the outcome does not depend on their order.
void Supports::grow(const Model& model, const State& state, const NearPairs& near, std::span<const std::uint32_t> ranks,
                    std::span<const std::vector<IslandEdge>> edges, DisjointSets& sets) {
  // Only a resting body can end an island, so all the others move if one that they reach does.
  const auto rests = [&](std::uint32_t rank) { return paces_[rank] == Pace::kResting; };
  edges_at_rest_.resize(edges.size());
  parallel_tasks(edges.size(), [&](std::size_t chunk) {
    edges_at_rest_[chunk].clear();
    for (const auto& [rank, other_rank, pair] : edges[chunk]) {
      if (other_rank == kNone || (rests(rank) && rests(other_rank))) continue;
      if (rests(rank) || rests(other_rank)) {
        edges_at_rest_[chunk].push_back({rests(rank) ? other_rank : rank, rests(rank) ? rank : other_rank, pair});
      } else {
        sets.join_shared(rank, other_rank);
      }
    }
  });
  spread_motion(sets);
  frontier_.clear();
  for (const std::vector<IslandEdge>& chunk : edges_at_rest_)
    std::ranges::copy_if(chunk, std::back_inserter(frontier_),
                         [&](const IslandEdge& edge) { return is_moving(edge.rank); });
  if (frontier_.empty()) return;

  tallies_.resize(paces_.size());
  parallel_for(paces_.size(), kCheapLoopChunk,
               [&](std::size_t rank) { tallies_[rank] = tally_of(model, state, state.awake[rank]); });
  for (std::uint32_t rank = 0; rank < paces_.size(); ++rank) {
    if (const std::uint32_t root = sets.root_of(rank); root != rank) add(tallies_[root], tallies_[rank]);
  }
  for (bool has_grown = true; has_grown; frontier_.swap(borne_)) {
    has_grown = false;
    borne_.clear();
    for (std::size_t i = 0; i < frontier_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
      const IslandEdge edge = frontier_[i];
      const std::uint32_t root = sets.root_of(edge.rank), other_root = sets.root_of(edge.other_rank);
      if (root == other_root) continue;
      if (paces_[edge.other_rank] == Pace::kResting && can_bear(model, state, edge, tallies_[root])) {
        borne_.push_back(edge);
        continue;
      }
      has_grown = true;
      sets.join(root, other_root);
      add(tallies_[std::min(root, other_root)], tallies_[std::max(root, other_root)]);
      if (is_moving(edge.other_rank)) continue;
      for (std::uint32_t rank = other_root; rank != kNone; rank = next_in_set_[rank]) {
        paces_[rank] = Pace::kMoving;
        add_edges(model, state, near, ranks, rank);
      }
    }
  }
}

bool has_kept_still(const Model& model, BodyId body, const Pose& before, const Pose& after, double dt) {
  const Twist move{after.position - before.position, (after.rotation * conjugate(before.rotation)).vector() * 2};
  // Far from the origin, a position cannot tell a smaller move than this.
  const double rounding = 1e-15 * length(before.position);
  return surface_speed(model, body, move) <= 2 * resting_speed(model, body) * dt + rounding;
}

}  // namespace kiln
