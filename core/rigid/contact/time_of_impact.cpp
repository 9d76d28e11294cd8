#include "core/rigid/contact/time_of_impact.h"

#include "core/rigid/island/activity.h"

namespace kiln {
namespace {

// A bounce that would be over in about twice this many seconds is not taken, since a real impact lasts as long. Under
// the Earth's gravity that is one slower than RigidModel::bounce_speed.
constexpr double kShortestRise = 1e-3;

// The acceleration with which the contact is being pushed shut, as of the last substep.
double pressing_acceleration(const Island& island, const IslandPair& pair, const Contact& contact) {
  if (pair.loaded) {
    double force = 0;
    for (const Contact& other : pair.contacts()) force += dot(other.force, other.normal);
    return force * (island.mobility(pair.node_a, contact.normal, cross(contact.arm_a, contact.normal)) +
                    island.mobility(pair.node_b, contact.normal, cross(contact.arm_b, contact.normal)));
  }
  const Twist gravity{island.model->scene.gravity, {}};
  const auto acceleration = [&](std::uint32_t node) { return island.bodies[node].support + gravity; };
  return std::abs(dot(contact.normal, relative_motion(pair, contact, acceleration)));
}

double expected_opening(const Island& island, const IslandPair& pair, const Contact& contact) {
  return dot(contact.normal, expected_velocity(island, pair, contact));
}

}  // namespace

bool is_impact(const Island& island, const IslandPair& pair, const Contact& contact, double speed) {
  const RigidModel& model = *island.model;
  if (speed > model.bounce_speed) return true;
  // What the solver leaves over must not bounce, and a crowd's solves leave much.
  if (!pair.bouncy || speed <= 10 * model.noise_speed() || is_crowded(island)) return false;
  return speed > kShortestRise * pressing_acceleration(island, pair, contact);
}

bool has_impact(const Island& island, ImpactKinds kinds, double horizon, bool even_if_loaded) {
  if (kinds == ImpactKinds::kBouncing && !island.model->anything_bounces) return false;
  for (const IslandPair& pair : island.pairs) {
    if (!has_kind(pair, kinds)) continue;
    for (const Contact& contact : pair.contacts()) {
      if (contact.is_loaded() && !even_if_loaded) continue;
      const double opening = expected_opening(island, pair, contact);
      const double least_gain = std::min(0.0, dot(contact.normal, contact.bend)) - island.model->typical_acceleration;
      if (!is_touching(pair, contact) && contact.gap + (opening + least_gain * horizon / 2) * horizon >= 0) continue;
      if (is_impact(island, pair, contact, -opening)) return true;
    }
  }
  return false;
}

Meeting meeting_of(double gap, double opening, double gain) {
  const double speed_squared = opening * opening - 2 * gain * gap;
  if (speed_squared <= 0 || (opening >= 0 && gain >= 0)) return {};
  const double speed = std::sqrt(speed_squared);
  return {opening < 0 ? 2 * gap / (speed - opening) : (speed + opening) / -gain, speed};
}

double time_of_impact(Island& island, ImpactKinds kinds, double horizon, std::span<const Twist> accelerations) {
  double first = kInfinity;
  for (const IslandPair& pair : island.pairs) {
    if (!has_kind(pair, kinds)) continue;
    for (Contact& contact : pair.contacts()) {
      if (contact.is_loaded()) continue;
      const double opening = expected_opening(island, pair, contact);
      if (is_touching(pair, contact) && opening <= 0) continue;
      const Vec3 pull = relative_motion(pair, contact, [&](std::uint32_t node) { return accelerations[node]; });
      const double gain = dot(contact.normal, pull * (2 * island.model->lead) + contact.bend);
      const Meeting meeting = meeting_of(std::max(0.0, contact.gap), opening, gain);
      if (!is_impact(island, pair, contact, meeting.speed)) continue;
      contact.awaited = meeting.time < 2 * horizon;
      first = std::min(first, meeting.time);
    }
  }
  return first;
}

}  // namespace kiln
