#include "core/world/near_pairs.h"

#include "core/base/parallel.h"
#include "core/rigid/glue/cluster.h"

namespace kiln {
namespace {

// So many shapes stay in the cache.
constexpr std::size_t kFewShapes = 100;

void prefetch_hull(const ConvexHull& hull) {
  constexpr std::size_t kMostVertices = 32;
  if (hull.vertices.size() > kMostVertices) return;
  prefetch_all(std::span(hull.vertices));
  prefetch_all(std::span(hull.face_normals));
  for (const IndexLists* lists : {&hull.vertex_faces, &hull.face_vertices}) {
    prefetch_all(std::span(lists->starts));
    prefetch_all(std::span(lists->indices));
  }
}

}  // namespace

void NearPairs::begin_step() {
  if (++step_ == 0) {
    near_in_.clear();
    step_ = 1;
  }
  for (Found& found : found_) found.backups.ensure().clear();
}

// Whether a pair is due cannot be predicted, so that is no branch.
void NearPairs::list_due_pairs(const Model& model, const State& state, BodyId body, Found& found) const {
  const double horizon = state.odometers[body].horizon;
  const ClusterState* cluster = state.bodies[body].cluster.get();
  const std::span<const BroadPhase::Link> links = state.broad_phase.links_of(body);
  if (found.due.size() < found.due_count + links.size()) found.due.resize(2 * (found.due_count + links.size()));
  Due* next = found.due.data() + found.due_count;
  for (const auto& [other, id] : links) {
    const Searched& searched = searched_[other];
    const bool is_in_wave = searched.wave == wave_;
    if (other < body && is_in_wave) continue;  // the lower of two bodies does their pair
    if (cluster != nullptr && (is_in_wave ? searched.cluster : state.bodies[other].cluster.get()) == cluster) continue;
    *next = {body, other, id};
    next += int{!(state.apart_until[id] > horizon + state.odometers[other].horizon)} & int{!is_near(id)};
  }
  found.due_count = next - found.due.data();
  if (state.awake.size() == model.dynamic_bodies) return;
  for_partners(model, state, body, [&](BodyId partner) {
    if (state.bodies[partner].role == Role::kAsleep) found.sleepers.push_back(partner);
  });
}

void NearPairs::collide(const Model& model, State& state, const Due& due, double dt, Found& found) {
  const auto [body, other, id] = due;
  if (state.bodies[other].role == Role::kAbsent) return;
  BroadPhasePair& pair = state.pairs[id];
  // A pair that was near gets one more look, as a thin body may have been pressed right through a mesh.
  if (!(pair.near && pair.memory.list) && !state.broad_phase.still_overlaps(id)) {
    pair = {};
    return found.parted.push_back(id);
  }
  const BodyId a = std::min(body, other), b = std::max(body, other);
  const double speculative_margin = state.bodies[a].speculative_margin + state.bodies[b].speculative_margin;
  if (pair.near) pair.near->backup = found.backups.ensure().keep(pair.near->set);
  const Proximity proximity = collide_broad_phase_pair(model, state, id, dt, speculative_margin,
                                                       pair.near ? *pair.near : found.spare.ensure(), found.contacts);
  if (!proximity.near) {
    pair.near.reset();
    state.apart_until[id] = state.odometers[a].travel + state.odometers[b].travel + proximity.least_gap;
    return;
  }
  if (!pair.near) {
    pair.near = std::move(found.spare);
    pair.near->surface = model.surface_of(a, b);
  }
  near_in_[id] = step_;
  gained_in_[body] = search_;
  if (state.bodies[other].role == Role::kAsleep) found.sleepers.push_back(other);
}

// Pairs lie all over memory, and waiting for it is much of what they cost. So each is fetched ahead in three stages.
void NearPairs::collide_due_pairs(const Model& model, State& state, double dt, Found& found) {
  constexpr std::size_t kStage = 2, kMostFetchedEntries = 32;
  const std::span<const Due> due = std::span(found.due).first(found.due_count);
  const auto near_at = [&](std::size_t i) {
    return i < due.size() && state.pairs[due[i].pair].near ? &*state.pairs[due[i].pair].near : nullptr;
  };
  const auto list_at = [&](std::size_t i) {
    return i < due.size() && state.pairs[due[i].pair].memory.list ? &*state.pairs[due[i].pair].memory.list : nullptr;
  };
  const bool has_many_shapes = model.colliders.size() > kFewShapes;
  const auto for_new_hulls = [&](std::size_t i, const auto& visit) {
    if (!has_many_shapes || i >= due.size()) return;
    const Collider &own = *model.bodies[due[i].body].collider, &other = *model.bodies[due[i].other].collider;
    if (own.hull != nullptr && (i == 0 || due[i - 1].body != due[i].body)) visit(own);
    if (other.hull != nullptr) visit(other);
  };
  for (std::size_t i = 0; i < due.size() + 3 * kStage; ++i) {
    if (i < due.size()) {
      prefetch(state.pairs[due[i].pair], state.placements[due[i].other]);
      prefetch(state.bodies[due[i].other].role, state.bodies[due[i].other].speculative_margin);
      prefetch(state.broad_phase.box_of(due[i].other), state.broad_phase.bodies_of(due[i].pair));
    }
    if (const PairState* near = i >= kStage ? near_at(i - kStage) : nullptr) prefetch(*near);
    if (const PieceList* list = list_at(i - kStage)) prefetch(*list);
    if (const PieceList* list = list_at(i - 2 * kStage))
      prefetch_all(std::span(list->entries).first(std::min(list->entries.size(), kMostFetchedEntries)));
    for_new_hulls(i - kStage, [](const Collider& collider) { prefetch(*collider.hull, collider.convexes[0]); });
    if (const PairState* near = i >= 2 * kStage ? near_at(i - 2 * kStage) : nullptr)
      prefetch_all(std::span(near->set.contacts));
    for_new_hulls(i - 2 * kStage, [](const Collider& collider) { prefetch_hull(*collider.hull); });
    if (i >= 3 * kStage) collide(model, state, due[i - 3 * kStage], dt, found);
  }
}

void NearPairs::find(const Model& model, State& state, double dt, std::vector<BodyId>& bodies, StepLog& log) {
  constexpr std::size_t kChunk = 32;
  const std::size_t were_awake = state.awake.size();
  searched_.resize(state.bodies.size());
  gained_in_.resize(state.bodies.size());
  ++search_;
  for (std::size_t done = 0; done < bodies.size();) {
    const std::span<const BodyId> wave(bodies.begin() + done, bodies.end());
    done = bodies.size();
    ++wave_;
    const bool is_glued = has_glue(model.scene);
    parallel_for(wave.size(), kCheapLoopChunk, [&](std::size_t i) {
      searched_[wave[i]] = {wave_, is_glued ? state.bodies[wave[i]].cluster.get() : nullptr};
    });
    update_bounds(model, state, wave, dt);
    near_in_.reserve(state.pairs.capacity());
    near_in_.resize(state.pairs.size());

    found_.resize(std::max(found_.size(), chunk_count(wave.size(), kChunk)));
    const std::span found = std::span(found_).first(chunk_count(wave.size(), kChunk));
    parallel_chunks(wave.size(), kChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
      Found& own = found[chunk];
      own.sleepers.clear();
      own.parted.clear();
      own.due_count = 0;
      for (std::size_t i = begin; i < end; ++i) {
        if (i + 3 < wave.size()) prefetch_all(state.broad_phase.links_of(wave[i + 3]));
        list_due_pairs(model, state, wave[i], own);
      }
      collide_due_pairs(model, state, dt, own);
    });
    const std::size_t first_woken = state.awake.size();
    std::vector<PairId> parted;
    for (const Found& chunk : found) {
      parted.insert(parted.end(), chunk.parted.begin(), chunk.parted.end());
      for (const BodyId sleeper : chunk.sleepers) wake(state, sleeper, log);
    }
    state.broad_phase.remove(parted);
    bodies.insert(bodies.end(), state.awake.begin() + first_woken, state.awake.end());
  }
  if (state.awake.size() > were_awake) std::ranges::sort(state.awake);
}

}  // namespace kiln
