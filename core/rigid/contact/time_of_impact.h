// Which meetings of bodies are impacts, and when they happen.
#pragma once

#include "core/rigid/island/island.h"

namespace kiln {

// Which impacts an island gives a solve of their own. The contact solve takes the rest, with no bounce.
enum class ImpactKinds : std::uint8_t { kBouncing, kAll };

inline bool has_kind(const IslandPair& pair, ImpactKinds kinds) {
  return pair.contact_count > 0 && (pair.bouncy || kinds == ImpactKinds::kAll);
}

// Whether a contact that closes at `speed` is struck, and not merely pressed: the restitution threshold.
bool is_impact(const Island& island, const IslandPair& pair, const Contact& contact, double speed);

// Whether such an impact happens now, or may within `horizon`, going by the expected velocities.
bool has_impact(const Island& island, ImpactKinds kinds, double horizon, bool even_if_loaded);

// The time until the next one, or infinity. Marks as `awaited` the contacts that are struck within twice `horizon`.
double time_of_impact(Island& island, ImpactKinds kinds, double horizon, std::span<const Twist> accelerations);

// The first root of gap + opening t + gain t^2 / 2, or infinity, and the speed of approach then.
struct Meeting {
  double time = kInfinity, speed = 0;
};
Meeting meeting_of(double gap, double opening, double gain);

// An impact slower than this is no event: piles make endless numbers of them.
inline double least_event_speed(const RigidModel& model, const IslandPair& pair) {
  return std::max(model.bounce_speed, 0.05 * model.natural_speed(pair.state->scale.size));
}

}  // namespace kiln
