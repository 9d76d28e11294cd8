#include "core/rigid/state.h"

#include "core/collision/narrow_phase.h"

namespace kiln {

Nearness collide_pair(const RigidModel& model, const Placement& a, const Placement& b, double dt, double slack,
                      const ContactSet& previous, PairMemory& memory, PairState& pair) {
  ContactSet& set = pair.working();
  const ContactQuery query{dt, pair.scale.search_distance + 2 * model.sag() + slack, pair.scale, 2 * model.sag(),
                           pair.scale.search_distance};
  if (!carry_contacts(a, b, query, previous.contacts, previous.basis, set.contacts, set.basis)) {
    const ContactsFound found = find_contacts(a, b, query, previous.contacts, memory, set.contacts);
    if (!found.nearness.near) {
      set.clear();
      return found.nearness;
    }
    set.basis = found.swept ? ContactBasis{} : basis_of(a, b, query);
  }
  // A pile's contacts are much of its memory. Those of many pieces need their room again before they are thinned.
  if (set.contacts.capacity() > set.contacts.size() + 1 && !memory.list) set.contacts.shrink_to_fit();
  set.resisting_torque = previous.resisting_torque;
  set.arrival = previous.arrival;
  set.lowest_gap = kInfinity;
  set.loaded = false;
  for (const Contact& contact : set.contacts) {
    set.lowest_gap = std::min(set.lowest_gap, contact.gap);
    set.loaded = set.loaded || contact.is_loaded();
  }
  set.allowance = set.lowest_gap < 0 ? previous.allowance : 0;
  set.crushed = previous.crushed && set.lowest_gap < -pair.scale.graze_depth;
  return {true};
}

Placement place_body(const RigidModel& model, BodyId body, const Pose& pose, const Twist& velocity) {
  Placement placement = place(*model.bodies[body].collider, pose, velocity);
  if (!model.bodies[body].is_belt) return placement;
  const Vec3& belt = model.scene.bodies[body].surface_velocity;
  placement.surface_velocity = placement.axes * unrotate(model.inertias[body].frame.rotation, belt);
  return placement;
}

}  // namespace kiln
