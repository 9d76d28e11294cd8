#include "core/rigid/glue/forced_breaks.h"

#include "core/rigid/glue/cluster_motion.h"
#include "core/rigid/glue/glue_loads.h"
#include "core/rigid/island/joint_targets.h"

namespace kiln {
namespace {

// Stands for a load without limit, as a multiple of what all the bonds together could bear. It is far above any
// leverage, and leaves ten digits for the loads that are already there.
constexpr double kIrresistible = 1e6;

// Of what gravity adds in a step. Slower than this, two bodies have the same keys but for rounding.
constexpr double kLeastClosing = 1e-3;

double irresistible_force(const Island& island) {
  double sum = 0;
  for (const IslandCluster& cluster : island.clusters) {
    for (const Seam& seam : cluster.state.shape->seams()) sum += cluster.state.shape->joint_of(seam).break_force;
  }
  return kIrresistible * sum;
}

// Calls visit(pair, contact) for the contacts of inert pairs that would be overrun.
template <class Visit>
void for_overrun_contacts(const Island& island, double dt, const Visit& visit) {
  const auto velocity_of = [&](std::uint32_t node) { return island.bodies[node].motion.velocity; };
  for (const IslandPair& pair : island.pairs) {
    if (!pair.is_inert) continue;
    for (const Contact& contact : pair.set->contacts) {
      const double closing =
          -dot(contact.normal, relative_motion(pair, contact, velocity_of) + imposed_velocity(pair, contact));
      if (closing > kLeastClosing * island.model->gravity_speed() && contact.gap < closing * dt) visit(pair, contact);
    }
  }
}

// The direction of the force with which a block resists its error.
Vec3 resistance_of(const JointBlock& rows) {
  const bool holds =
      rows.along == RowLaw::kLock || rows.along == RowLaw::kServo || (rows.along == RowLaw::kLimit && rows.error.x < 0);
  return -Vec3{holds ? rows.error.x : 0, rows.locks_across ? rows.error.y : 0, rows.locks_across ? rows.error.z : 0};
}

bool is_inert(const Island& island, const IslandJoint& joint) {
  return !joint.state.broken && island.rigid_body_of(joint.node_a) == kNone &&
         island.rigid_body_of(joint.node_b) == kNone;
}

// By seam: how far the other anchors will have moved against the first, scaled to a stress that no bond bears. Empty if
// that would not show.
std::vector<Twist> anchor_slips(const Island& island, const Cluster& shape, double dt) {
  const RigidModel& model = *island.model;
  const auto has_keys = [&](BodyId anchor) { return !model.scene.bodies[anchor].keys.empty(); };
  if (shape.anchors().size() < 2 || std::ranges::none_of(shape.anchors(), has_keys)) return {};
  const Pose back = inverse(carried_by(model, shape.anchors()[0], island.time + dt, Side::kBefore));
  std::vector<Twist> slips(shape.seams().size());
  double scale = 0;
  for (std::size_t s = 0; s < slips.size(); ++s) {
    const Seam& seam = shape.seams()[s];
    const BodyId anchor = anchor_of(model.scene, seam);
    if (anchor == kNone || anchor == shape.anchors()[0]) continue;
    const JointDescription& joint = model.scene.joints[seam.joint];
    const Pose move = back * carried_by(model, anchor, island.time + dt, Side::kBefore);
    slips[s] = {to_parent(move, joint.anchor) - joint.anchor, to_rotation_vector(move.rotation)};
    const BodyId piece = shape.whole().pieces[std::min(seam.a, seam.b)].id;
    const double size = model.bodies[piece].collider->size, distance = surface_speed(model, piece, slips[s]);
    if (seam.kind == SeamKind::kBond && distance > model.accuracy.overlap_limit * size)
      scale = std::max(scale, kIrresistible * joint.break_force / joint.section->area * size / distance);
  }
  if (scale == 0) return {};
  for (Twist& slip : slips) slip = slip * scale;
  return slips;
}

// Returns whether a cluster split.
bool force_once(Island& island, double dt) {
  PieceLoads loads(island);
  double known_force = 0;
  const auto force = [&] { return known_force > 0 ? known_force : known_force = irresistible_force(island); };
  for_overrun_contacts(island, dt, [&](const IslandPair& pair, const Contact& contact) {
    loads.add(pair, contact, contact.normal * force());
  });
  for (const IslandJoint& joint : island.joints) {
    if (!is_inert(island, joint) || joint.error <= joint_tolerance(island, joint)) continue;
    for (const JointBlock& rows : std::span(island.joint_blocks).subspan(joint.first, joint.count))
      loads.add(joint, rows, resistance_of(rows) * (force() / joint.error * (rows.is_turn ? square(joint.lever) : 1)));
  }
  for (std::uint32_t c = 0; c < island.clusters.size(); ++c) {
    std::vector<Twist> slips = anchor_slips(island, *island.clusters[c].state.shape, dt);
    if (!slips.empty()) loads.on(c).slips = std::move(slips);
  }
  return raise_loads(island, loads.all(), true).splits;
}

}  // namespace

void break_what_keys_force(Island& island, double dt) {
  const bool has_inert_joint =
      std::ranges::any_of(island.joints, [&](const IslandJoint& joint) { return is_inert(island, joint); });
  if (island.kinematic_bodies.empty() && !has_inert_joint) return;
  if (has_inert_joint) make_joint_rows(island, island.time, Side::kAfter);
  island.place_kinematic_bodies(island.time + island.model->instant(), Side::kAfter);
  while (!island.clusters.empty() && force_once(island, dt)) hold_pieces_together(island);
  for_overrun_contacts(island, dt, [&](const IslandPair& pair, const Contact& contact) {
    if (-contact.gap > pair.overlap_limit) island.log.crushed.push_back({-contact.gap, pair.a, pair.b});
  });
}

}  // namespace kiln
