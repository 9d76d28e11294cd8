#include "core/run/force_probe.h"

#include "core/rigid/glue/elastic_frame.h"

namespace kiln {
namespace {

// Where a body has taken a point that the scene gives at time 0.
Vec3 carried_point(const Model& model, std::span<const BodySample> bodies, BodyId body, const Vec3& point) {
  if (body == kNone) return point;
  return to_parent(bodies[body].pose * inverse(model.scene.bodies[body].pose), point);
}

std::vector<ContactForce> pushing_contacts(const Model& model, const State& state, const Snapshot& snapshot) {
  std::vector<ContactForce> found;
  for (PairId id = 0; id < state.pairs.size(); ++id) {
    const std::vector<Contact>& contacts = state.pairs[id].current().contacts;
    const auto [a, b] = state.broad_phase.bodies_of(id);
    if (contacts.empty() || a == kNone) continue;
    if (snapshot.roles[a] == Role::kAbsent || snapshot.roles[b] == Role::kAbsent) continue;
    if (state.bodies[a].cluster && state.bodies[a].cluster == state.bodies[b].cluster) continue;  // glue bears that
    const bool is_on_a = model.inertias[a].mass > 0;
    const Vec3& centre = snapshot.motions[is_on_a ? a : b].pose.position;
    for (const Contact& contact : contacts) {
      if (!contact.is_loaded()) continue;
      found.push_back(
          {a, b, centre + (is_on_a ? contact.arm_a : contact.arm_b), contact.force * metres_in(model.scene.unit)});
    }
  }
  return found;
}

// The step solves for stresses only when a bond could break, so they are found here from the pieces' loads.
std::vector<BondLoad> bond_loads(const Model& model, const State& state, std::span<const BodySample> bodies) {
  std::vector<BondLoad> found;
  for (BodyId id = 0; id < state.bodies.size(); ++id) {
    const ClusterState* cluster = state.bodies[id].cluster.get();
    if (cluster == nullptr || !bodies[id].present || pieces_with(state.bodies[id])[0].id != id) continue;
    const std::span<const Seam> seams = cluster->shape->seams();
    ElasticFrame& elastic = cluster->shape->frame();
    const std::vector<SeamStress> stresses = elastic.stresses(cluster->loads);
    for (std::size_t s = 0; s < seams.size(); ++s) {
      if (seams[s].kind != SeamKind::kBond) continue;
      const JointDescription& bond = cluster->shape->joint_of(seams[s]);
      found.push_back(
          {bond.a, bond.b, carried_point(model, bodies, id, bond.anchor), elastic.layer(s).utilisation(stresses[s])});
    }
  }
  return found;
}

}  // namespace

FrameForces probe_forces(const Model& model, const State& state, const Snapshot& snapshot,
                         std::span<const BodySample> bodies) {
  FrameForces forces{pushing_contacts(model, state, snapshot), bond_loads(model, state, bodies)};
  for (const JointDescription& joint : std::span(model.scene.joints).first(model.plain_joints)) {
    const bool has_two =
        joint.type == JointType::kDistance || joint.type == JointType::kRope || joint.type == JointType::kGear;
    const Vec3& on_b = has_two ? joint.anchor_b : joint.frame_b ? joint.frame_b->position : joint.anchor;
    forces.anchors.push_back(
        {carried_point(model, bodies, joint.a, joint.anchor), carried_point(model, bodies, joint.b, on_b)});
  }
  return forces;
}

}  // namespace kiln
