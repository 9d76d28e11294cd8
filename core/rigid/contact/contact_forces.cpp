#include "core/rigid/contact/contact_forces.h"

#include <atomic>
#include <mutex>
#include <utility>

#include "core/rigid/contact/time_of_impact.h"
#include "core/rigid/island/activity.h"

namespace kiln {
namespace {

// Follows an impact through the one or two steps in which the contact solve stops it. Returns whether it has ended.
bool follow_impact(const Island& island, const IslandPair& pair, double impulse, bool was_loaded, double span) {
  PendingImpact& pending_impact = pair.set->pending_impact;
  if (pending_impact.speed > 0) {
    pending_impact.impulse += impulse;
    return true;
  }
  if (was_loaded || impulse == 0) return false;
  for (const Contact& contact : pair.contacts()) {
    const double speed = -dot(contact.normal, expected_velocity(island, pair, contact));
    if (!contact.is_loaded() || speed <= std::max(pending_impact.speed, least_event_speed(*island.model, pair)))
      continue;
    pending_impact = {island.time + std::clamp(contact.gap / speed, 0.0, span), speed, impulse};
  }
  return false;
}

}  // namespace

void store_forces(Island& island, const ContactProblem& problem, double span) {
  std::atomic<bool> any_loaded = false;
  std::mutex guard;
  std::vector<const IslandPair*> ended;
  problem.for_groups(island, [&](const IslandPair& pair, const Group& group) {
    ContactSet& set = *pair.set;
    set.resisting_torque = problem.resisting_impulse_of(pair, group) / span;
    double pressure = 0;
    for (std::uint32_t k = 0; k < group.contact_count(); ++k) {
      const Vec3 impulse = problem.impulse_of(group.first + k);
      set.contacts[k].force = impulse * (1 / span);
      pressure += dot(impulse, set.contacts[k].normal);
    }
    set.loaded = pressure > 0;
    if (set.loaded && !any_loaded) any_loaded = true;
    if (!follow_impact(island, pair, pressure, pair.loaded, span)) return;
    const std::lock_guard lock(guard);
    ended.push_back(&pair);
  });
  island.touched = island.touched || any_loaded;
  std::ranges::sort(ended);
  for (const IslandPair* pair : ended) {
    const PendingImpact impact = std::exchange(pair->set->pending_impact, {});
    note_impact(island, *pair, impact.speed);
    island.add_impact_event(*pair, *std::ranges::min_element(pair->contacts(), {}, &Contact::gap), impact);
  }
}

void add_reactions(Island& island, const ContactProblem& problem) {
  if (island.reactions.empty()) return;
  problem.for_groups(island, [&](const IslandPair& pair, const Group& group) {
    for (std::uint32_t k = 0; k < group.contact_count(); ++k)
      island.add_reaction(pair, pair.contacts()[k], problem.impulse_of(group.first + k), false);
    if (pair.reaction == kNone) return;
    const Vec3 resistance = problem.resisting_impulse_of(pair, group);
    island.reactions[pair.reaction].impulse.angular += pair.node_b == kNone ? resistance : -resistance;
  });
}

}  // namespace kiln
