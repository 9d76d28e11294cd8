#include "core/rigid/state.h"

#include "core/collision/narrow_phase.h"

namespace kiln {
namespace {

// A pile's contacts are much of its memory, so little room is left to spare.
void store_compactly(const std::vector<Contact>& found, std::vector<Contact>& contacts) {
  if (contacts.capacity() > found.size() + 1 + found.size() / 4) contacts = std::vector<Contact>();
  contacts = found;
}

}  // namespace

Proximity collide_pair(const RigidModel& model, const Placement& a, const Placement& b, double dt,
                       double speculative_margin, PairMemory& memory, PairState& pair, std::vector<Contact>& found) {
  ContactSet& set = pair.set;
  const ContactQuery query{dt,
                           pair.scale.search_distance + 2 * model.sag() + speculative_margin,
                           pair.scale,
                           2 * model.sag(),
                           pair.scale.search_distance,
                           up_vector(model.scene.up)};
  if (!update_cached_contacts(a, b, query, set.contacts, set.cache)) {
    const auto [proximity, swept] = find_contacts(a, b, query, set.contacts, memory, found);
    if (!proximity.near) {
      set.clear();
      return proximity;
    }
    store_compactly(found, set.contacts);
    set.cache = swept ? ContactCache{} : start_cache(a, b, query);
  }
  set.lowest_gap = kInfinity;
  set.loaded = false;
  for (const Contact& contact : set.contacts) {
    set.lowest_gap = std::min(set.lowest_gap, contact.gap);
    set.loaded = set.loaded || contact.is_loaded();
  }
  if (!(set.lowest_gap < 0)) set.allowance = 0;
  set.crushed = set.crushed && set.lowest_gap < 0;
  return {true};
}

Placement place_body(const RigidModel& model, BodyId body, const Pose& pose, const Twist& velocity) {
  Placement placement = place(*model.bodies[body].collider, pose, velocity);
  placement.falls = model.bodies[body].inverse_root_mass > 0;
  if (!model.bodies[body].is_belt) return placement;
  const Vec3& belt = model.scene.bodies[body].surface_velocity;
  placement.surface_velocity = placement.axes * unrotate(model.inertias[body].frame.rotation, belt);
  return placement;
}

}  // namespace kiln
