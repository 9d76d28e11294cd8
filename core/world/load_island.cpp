#include "core/world/load_island.h"

#include <map>

#include "core/base/cpu_clones.h"
#include "core/base/parallel.h"
#include "core/rigid/glue/island_clusters.h"
#include "core/world/clusters.h"

namespace kiln {
namespace {

// More would push each other out of the cache.
std::span<const std::uint32_t> first_few(std::span<const std::uint32_t> all) {
  constexpr std::size_t kFew = 64;
  return all.first(std::min(all.size(), kFew));
}

void load_pairs(State& state, const Islands& islands, std::size_t index, Island& island) {
  const std::span<const PairId> pairs = islands.pairs_of(index);
  island.pairs.resize(pairs.size());
  parallel_for(pairs.size(), 2 * kIslandChunk, [&](std::size_t p) {
    if (p + 16 < pairs.size()) prefetch(state.pairs[pairs[p + 16]]);
    if (p + 8 < pairs.size()) {
      const PairState& coming = *state.pairs[pairs[p + 8]].near;
      prefetch(coming.surface, coming.set.contacts, coming.set.loaded);
      prefetch(state.broad_phase.bodies_of(pairs[p + 8]));
    }
    const auto [a, b] = state.broad_phase.bodies_of(pairs[p]);
    BroadPhasePair& stored = state.pairs[pairs[p]];
    IslandPair& pair =
        island.pairs[p] = {a, b, &*stored.near, &stored.memory, islands.node_in(index, a), islands.node_in(index, b)};
    if (pair.node_a == kNone || pair.node_b == kNone) pair.fixed = &state.placements[pair.node_a == kNone ? a : b];
    pair.summarise();
    if (pairs.size() <= kIslandChunk) prefetch_all(pair.contacts());
  });
  island.reactions.clear();
  for (std::size_t p = pairs.size(); p-- > 0 && island.pairs[p].fixed != nullptr;) {
    IslandPair& pair = island.pairs[p];
    const BodyId support = pair.node_a == kNone ? pair.a : pair.b;
    if (islands.node_of(support) == kNone) break;
    pair.reaction = island.reactions.size();
    island.reactions.push_back({support});
  }
}

// An island has its own copy of each kinematic body, to move along as it splits its step.
void load_kinematic_bodies(const Model& model, const State& state, Island& island) {
  island.kinematic_bodies.clear();
  if (model.kinematic_bodies.empty()) return;
  std::map<BodyId, std::vector<IslandPair*>> pairs_by_body;
  for (IslandPair& pair : island.pairs) {
    const BodyId body = pair.node_a == kNone ? pair.a : pair.b;
    if (pair.fixed != nullptr && std::ranges::binary_search(model.kinematic_bodies, body)) {
      pairs_by_body[body].push_back(&pair);
    }
  }
  for (const IslandCluster& cluster : island.clusters) {
    for (const BodyId anchor : cluster.state.shape->anchors()) {
      if (state.bodies[anchor].role == Role::kKeyed) pairs_by_body.try_emplace(anchor);
    }
  }
  island.kinematic_bodies.reserve(pairs_by_body.size());
  for (const auto& [body, its_pairs] : pairs_by_body) {
    const KinematicBody& kinematic = island.kinematic_bodies.emplace_back(
        KinematicBody{body, state.placements[body], state.bodies[body].role == Role::kKeyed});
    for (IslandPair* pair : its_pairs) pair->fixed = &kinematic.placement;
  }
}

KILN_HOT void load_joints(const Model& model, const State& state, const Islands& islands, Island& island) {
  island.joints.clear();
  island.joint_forces.clear();
  if (model.plain_joints == 0) return;
  const auto node = [&](BodyId end) { return end == kNone ? kNone : islands.node_of(end); };
  const auto radius = [&](BodyId end, std::uint32_t at) {
    return at == kNone ? kInfinity : model.bodies[end].collider->radius;
  };
  for (const BodyId body : island.ids) {
    for_own_joints(model, state, islands, body, [&](std::uint32_t index) {
      const auto [a, b] = model.joint_ends[index];
      const std::uint32_t first = model.joint_block_starts[index], count = model.joint_block_starts[index + 1] - first;
      const std::uint32_t node_a = node(a), node_b = node(b);
      island.joints.push_back(
          {index, &model.scene.joints[index], node_a, node_b, static_cast<std::uint32_t>(island.joint_forces.size()),
           count, std::min(radius(a, node_a), radius(b, node_b)), model.joint_traits[index], state.joints[index]});
      if (model.joint_traits[index].pivot != nullptr) prefetch(*model.joint_traits[index].pivot);
      for (std::uint32_t k = 0; k < count; ++k) island.joint_forces.push_back(state.joint_forces[first + k]);
    });
  }
  if (island.joint_blocks.size() < island.joint_forces.size()) island.joint_blocks.resize(island.joint_forces.size());
}

}  // namespace

void prefetch_island(const Model& model, const State& state, const Islands& islands, std::size_t index) {
  for (const BodyId id : first_few(islands.bodies_of(index))) {
    prefetch(state.bodies[id], model.bodies[id], model.inertias[id].moments);
    if (model.plain_joints > 0) prefetch_all(model.plain_joints_of[id]);
  }
  for (const PairId pair : first_few(islands.pairs_of(index)))
    prefetch(state.pairs[pair], state.broad_phase.bodies_of(pair));
}

void prefetch_island_links(const Model& model, const State& state, const Islands& islands, std::size_t index) {
  for (const PairId pair : first_few(islands.pairs_of(index))) prefetch(*state.pairs[pair].near);
  if (model.plain_joints == 0) return;
  for (const BodyId id : first_few(islands.bodies_of(index))) {
    for (const std::uint32_t joint : first_few(model.plain_joints_of[id]))
      prefetch(state.joints[joint], model.joint_traits[joint], model.joint_ends[joint]);
  }
}

void load_island(const Model& model, State& state, const Islands& islands, std::size_t index,
                 std::span<BodyState> stepped, Island& island) {
  island.model = &model;
  island.nudges = state.nudges;
  island.ids = islands.bodies_of(index);
  island.bodies = {stepped.data(), island.ids};
  parallel_for(island.size(), 2 * kIslandChunk, [&](std::size_t n) { island.bodies[n] = state.bodies[island.ids[n]]; });
  load_pairs(state, islands, index, island);
  load_clusters(island);
  if (!island.clusters.empty()) island.find_inner_pairs = inner_pair_finder(model, state);
  load_kinematic_bodies(model, state, island);
  load_joints(model, state, islands, island);
}

}  // namespace kiln
