#include "core/world/clusters.h"

#include <set>

#include "core/rigid/glue/whole_chunks.h"
#include "core/world/waking.h"

namespace kiln {
namespace {

bool is_moved_by_forces(const BodyState& body) { return body.role == Role::kAwake || body.role == Role::kAsleep; }

void share_among_pieces(ClusterState cluster, State& state) {
  const auto shared = std::make_shared<const ClusterState>(std::move(cluster));
  for (const Composite::Piece& piece : shared->shape->whole().pieces) state.bodies[piece.id].cluster = shared;
}

bool fits(const Model& model, const State& state, const SavedCluster& saved) {
  const std::vector<BodyId>& pieces = saved.pieces;
  const auto is_free = [&](BodyId id) {
    return id < state.bodies.size() && is_moved_by_forces(state.bodies[id]) && !state.bodies[id].cluster;
  };
  const auto is_end = [&](std::uint32_t piece, BodyId end) {
    return piece == kNone || (piece < pieces.size() && pieces[piece] == end);
  };
  const auto is_bearing = [&](const Seam& seam) {
    const std::size_t index = seam.joint - model.joint_ends.size();
    return index < saved.bearings.size() && saved.bearings[index].support < state.bodies.size() && seam.a == kNone &&
           seam.b != kNone && is_end(seam.b, saved.bearings[index].piece) && seam.kind != SeamKind::kBond &&
           saved.seams[0].joint < model.joint_ends.size();
  };
  const auto is_glue = [&](const Seam& seam) {
    if (seam.joint >= model.joint_ends.size()) return is_bearing(seam);
    return seam.joint >= model.plain_joints && seam.a != seam.b && is_end(seam.a, model.joint_ends[seam.joint].a) &&
           is_end(seam.b, model.joint_ends[seam.joint].b);
  };
  return !pieces.empty() && std::ranges::adjacent_find(pieces, std::greater_equal()) == pieces.end() &&
         std::ranges::all_of(pieces, is_free) && std::ranges::all_of(saved.seams, is_glue) &&
         saved.loads.size() == pieces.size() && saved.solved_loads.size() == pieces.size();
}

// The pieces are by rising id, and include all the dynamic bodies that bonds join them to.
void form_among(const Model& model, State& state, std::span<const BodyId> pieces) {
  const auto place_of = [&](BodyId body) -> std::uint32_t {
    const auto at = std::ranges::lower_bound(pieces, body);
    return at != pieces.end() && *at == body ? at - pieces.begin() : kNone;
  };
  std::vector<Seam> seams;
  std::vector<Wrench> loads;
  std::vector<bool> has_lost_bond;
  for (const BodyId piece : pieces) {
    has_lost_bond.push_back(false);
    loads.push_back(load_on(state.bodies[piece].cluster.get(), piece));
    state.bodies[piece].cluster.reset();
    for (const std::uint32_t joint : bonds_of(model, piece)) {
      const auto [a, b] = model.joint_ends[joint];
      const BodyId other = a == piece ? b : a;
      const Role role = state.bodies[other].role;
      if (state.joints[joint].broken || role == Role::kAbsent) has_lost_bond.back() = true;
      if (role == Role::kStatic || role == Role::kKeyed || (other > piece && place_of(other) != kNone)) {
        seams.push_back({joint, place_of(a), place_of(b),
                         state.joints[joint].broken ? SeamKind::kOpenCrack : SeamKind::kBond,
                         model.scene.joints[joint].cues.chunk_delay > 0 ? kInfinity : 0});
      }
    }
  }
  std::ranges::sort(seams, {}, &Seam::joint);
  loosen_chunks(model.scene, seams, has_lost_bond, -kInfinity);  // the state does not say when, so it was long ago
  for (ClusterState& cluster : clusters_among(model, pieces, seams, loads))
    share_among_pieces(std::move(cluster), state);
}

}  // namespace

std::span<const Composite::Piece> pieces_with(const BodyState& body) {
  if (!body.cluster) return {};
  return body.cluster->shape->whole().pieces;
}

void form_clusters(const Model& model, State& state) {
  if (!has_glue(model.scene)) return;
  std::vector<BodyId> pieces;
  for (BodyId id = 0; id < state.bodies.size(); ++id) {
    if (is_moved_by_forces(state.bodies[id]) && !bonds_of(model, id).empty()) pieces.push_back(id);
  }
  form_among(model, state, pieces);
}

void reform_clusters(const Model& model, State& state, std::span<const Cue> cues, StepLog& log) {
  if (!has_glue(model.scene)) return;
  std::vector<BodyId> changed;
  for (const Cue& cue : cues) {
    if (cue.kind != EventKind::kWake) changed.push_back(cue.body);
  }
  std::set<BodyId> pieces;
  std::vector<BodyId> open = changed;
  std::set<const ClusterState*> dissolved;
  const auto take = [&](BodyId body) {
    if (is_moved_by_forces(state.bodies[body]) && pieces.insert(body).second) open.push_back(body);
  };
  while (!open.empty()) {
    const BodyId body = open.back();
    open.pop_back();
    if (dissolved.insert(state.bodies[body].cluster.get()).second) {
      for (const Composite::Piece& piece : pieces_with(state.bodies[body])) take(piece.id);
    }
    for (const std::uint32_t joint : bonds_of(model, body)) {
      if (state.joints[joint].broken) continue;
      take(model.joint_ends[joint].a);
      take(model.joint_ends[joint].b);
    }
  }
  form_among(model, state, std::vector(pieces.begin(), pieces.end()));
  for (const BodyId body : changed) {
    if (!is_moved_by_forces(state.bodies[body])) state.bodies[body].cluster.reset();
  }
  for (const BodyId piece : pieces) wake(state, piece, log);
  if (!pieces.empty()) tidy_awake(state);
}

void note_broken_bonds(const Model& model, State& state, std::span<const Event> events) {
  for (const Event& event : events) {
    if (event.kind != EventKind::kBreak || event.joint != kNone) continue;
    const BodyId piece = bonds_of(model, event.a).size() < bonds_of(model, event.b).size() ? event.a : event.b;
    for (const std::uint32_t joint : bonds_of(model, piece)) {
      if (model.joint_ends[joint].a == event.a && model.joint_ends[joint].b == event.b)
        state.joints[joint].broken = true;
    }
  }
}

// Both bodies are of one island, so no other thread has their pair.
InnerPairFinder inner_pair_finder(const Model& model, State& state) {
  return [&model, &state](BodyId body, const std::function<bool(BodyId)>& wanted, std::vector<IslandPair>& pairs) {
    for (const auto& [other, id] : state.broad_phase.links_of(body)) {
      if (!wanted(other) || state.pairs[id].jointed) continue;
      BroadPhasePair& pair = state.pairs[id];
      pair.memory = {};
      const auto [a, b] = state.broad_phase.bodies_of(id);
      pair.near.ensure() = {model.surface_of(a, b), model.scale_of(a, b)};
      state.apart_until[id] = 0;
      pairs.push_back({a, b, &*pair.near, &pair.memory});
    }
  };
}

std::vector<SavedCluster> saved_clusters(const State& state) {
  std::vector<SavedCluster> saved;
  for (BodyId id = 0; id < state.bodies.size(); ++id) {
    if (!state.bodies[id].cluster || pieces_with(state.bodies[id])[0].id != id) continue;
    const auto& [shape, loads, solved_loads, utilisation, paid_at, is_solved] = *state.bodies[id].cluster;
    saved.push_back({shape->piece_ids(),
                     {shape->seams().begin(), shape->seams().end()},
                     {shape->bearings().begin(), shape->bearings().end()},
                     loads,
                     solved_loads,
                     utilisation,
                     paid_at,
                     is_solved});
  }
  return saved;
}

bool restore_clusters(const Model& model, std::span<const SavedCluster> clusters, State& state) {
  for (BodyState& body : state.bodies) body.cluster.reset();
  for (const SavedCluster& saved : clusters) {
    if (!fits(model, state, saved)) return false;
    share_among_pieces({std::make_shared<const Cluster>(model, saved.pieces, saved.seams, saved.bearings), saved.loads,
                        saved.solved_loads, saved.utilisation, saved.paid_at, saved.is_solved},
                       state);
  }
  return true;
}

}  // namespace kiln
