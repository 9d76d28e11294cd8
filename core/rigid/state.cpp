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
  double lowest_gap = kInfinity;
  int loaded_points = 0;
  for (const Contact& contact : set.contacts) {
    lowest_gap = std::min(lowest_gap, contact.gap);
    loaded_points += contact.is_loaded() ? 1 : 0;
  }
  set.lowest_gap = lowest_gap;
  set.loaded = loaded_points > 0;
  set.loaded_points = std::min(loaded_points, 3);
  if (!(set.lowest_gap < 0)) set.allowance = 0;
  set.crushed = set.crushed && set.lowest_gap < 0;
  return {true};
}

}  // namespace kiln
