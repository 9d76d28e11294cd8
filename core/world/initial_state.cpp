#include "core/world/initial_state.h"

#include "core/world/clusters.h"

namespace kiln {
namespace {

void restore_body(const Model& model, const StoredBody& stored, BodyState& state) {
  state.motion = {principal_pose(model.inertias[stored.body], stored.pose), {}};
  if (!stored.asleep) state.motion.velocity = {stored.velocity, stored.angular_velocity};
  if (state.role == Role::kAbsent) return;
  state.role = !stored.present                              ? Role::kAbsent
               : stored.asleep && model.scene.sleep_enabled ? Role::kAsleep
                                                            : Role::kAwake;
}

void restore_contact(const Model& model, const StoredContact& stored, State& state) {
  const PairId pair = pair_of(model, state, stored.a, stored.b);
  if (pair == kNone || stored.force == Vec3{}) return;
  const Pose &a = state.bodies[stored.a].motion.pose, &b = state.bodies[stored.b].motion.pose;
  Contact contact{normalized(stored.force), rotate(a.rotation, stored.anchor)};
  contact.arm_b = contact.arm_a + (a.position - b.position);
  contact.force = stored.force;
  contact.piece_a = contact.piece_b = kNone;  // the normal is only a guess, so no pieces may start from it
  const auto [first, second] = state.broad_phase.bodies_of(pair);
  if (first != stored.a) {
    std::swap(contact.arm_a, contact.arm_b);
    contact.normal = -contact.normal;
    contact.force = -contact.force;
  }
  PairState& near = state.pairs[pair].near.ensure();
  near.surface = model.surface_of(first, second);
  near.scale = model.scale_of(first, second);
  near.set.contacts.push_back(contact);
}

// Places the bodies from `first` on, and returns those of them that can move.
std::vector<BodyId> enter_broad_phase(const Model& model, BodyId first, State& state) {
  const std::size_t count = state.bodies.size();
  state.changed_at.resize(count);
  state.block_changed_at.resize(chunk_count(count, kBodiesInBlock));
  state.odometers.resize(count);
  for (const BodyId id : model.kinematic_bodies) state.odometers[id].horizon = kInfinity;

  std::vector<BroadPhase::Proxy> proxies;
  std::vector<BodyId> movable;
  for (BodyId id = first; id < count; ++id) {
    BodyState& body = state.bodies[id];
    const BodyDescription& description = model.scene.bodies[id];
    body.expected = body.motion.velocity;
    const Placement& placement = state.placements.emplace_back(place_body(model, id, body.motion.pose, body.expected));
    proxies.push_back({bounds_of(placement), description.type == BodyType::kStatic && !ever_deforms(model, description),
                       !placement.collider->planes.empty()});
    if (!proxies.back().fixed && !is_latent(description)) movable.push_back(id);
    if (body.role == Role::kAwake) state.awake.push_back(id);
  }
  state.broad_phase.append(proxies);
  for (BodyId id = first; id < count; ++id) {
    const Placement& body = state.placements[id];
    const std::vector<Convex>& planes = body.collider->planes;
    if (model.scene.bodies[id].type != BodyType::kStatic || planes.empty() || !body.collider->is_one_piece()) continue;
    const Vec3 normal = body.axes * planes[0].axes.y;
    state.broad_phase.confine({id, normal, dot(normal, body.position + body.axes * planes[0].origin)});
  }
  return movable;
}

}  // namespace

State initial_state(const Model& model, const StoredState& start) {
  const std::size_t count = model.scene.bodies.size();
  State state;
  state.bodies.reserve(count);
  state.placements.reserve(count);
  for (BodyId id = 0; id < count; ++id) state.bodies.push_back(initial_body(model, id));
  for (const StoredBody& stored : start.bodies) restore_body(model, stored, state.bodies[stored.body]);

  state.joints.resize(model.scene.joints.size());
  state.joint_forces.resize(model.joint_block_starts.back());
  for (const StoredJoint& stored : start.joints)
    state.joints[stored.joint] = {.memory = {stored.angles}, .broken = stored.broken};
  form_clusters(model, state);

  const std::vector<BodyId> movable = enter_broad_phase(model, 0, state);
  // Room that is never used takes no memory, whereas growing would hold two copies for a moment.
  constexpr std::size_t kPairsForEachBody = 16, kMostReserved = 1 << 22;
  state.pairs.reserve(std::min(kPairsForEachBody * movable.size(), kMostReserved));
  state.apart_until.reserve(state.pairs.capacity());
  update_bounds(model, state, movable, model.step);
  for (const StoredContact& stored : start.contacts) restore_contact(model, stored, state);
  return state;
}

void admit_latent_bodies(const Model& model, State& state) {
  const BodyId first = state.bodies.size();
  if (first >= model.scene.bodies.size() || !is_latent(model.scene.bodies[first])) return;
  for (BodyId id = first; id < model.scene.bodies.size(); ++id) state.bodies.push_back(initial_body(model, id));
  enter_broad_phase(model, first, state);
}

StoredState stored_state(const Model& model, const State& state, std::span<const Motion> motions) {
  StoredState stored;
  for (BodyId id = 0; id < state.bodies.size(); ++id) {
    if (model.scene.bodies[id].type != BodyType::kDynamic) continue;
    const Role role = state.bodies[id].role;
    stored.bodies.push_back({id, pivot_pose(model.inertias[id], motions[id].pose), motions[id].velocity.linear,
                             motions[id].velocity.angular, role == Role::kAsleep, role != Role::kAbsent});
    for (const BroadPhase::Link& link : state.broad_phase.links_of(id)) {
      if (role == Role::kAbsent || (link.other < id && model.scene.bodies[link.other].type == BodyType::kDynamic))
        continue;
      const auto [a, b] = state.broad_phase.bodies_of(link.pair);
      for (const Contact& contact : state.pairs[link.pair].current().contacts) {
        if (!contact.is_loaded()) continue;
        stored.contacts.push_back(
            {a, b, contact.piece_a, contact.piece_b, unrotate(motions[a].pose.rotation, contact.arm_a), contact.force});
      }
    }
  }
  for (std::uint32_t j = 0; j < state.joints.size(); ++j) {
    const JointState& joint = state.joints[j];
    if (joint.broken || max_component(abs(joint.memory.angles)) > 1)
      stored.joints.push_back({j, joint.broken, joint.memory.angles});
  }
  std::ranges::stable_sort(stored.contacts, {}, [](const StoredContact& c) { return std::pair(c.a, c.b); });
  return stored;
}

}  // namespace kiln
