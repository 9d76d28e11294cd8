#include "core/run/brittle/conservation.h"

#include <algorithm>

namespace kiln {
namespace {

// The bodies as one rigid body with their momentum.
MovingMass as_one(std::span<const MovingMass> bodies) {
  MovingMass whole;
  for (const MovingMass& body : bodies) whole.mass += body.mass;
  for (const MovingMass& body : bodies) {
    whole.centre += body.centre * (body.mass / whole.mass);
    whole.velocity.linear += body.velocity.linear * (body.mass / whole.mass);
  }
  Vec3 spin;
  for (const MovingMass& body : bodies) {
    const Vec3 arm = body.centre - whole.centre;
    spin += body.inertia * body.velocity.angular + cross(arm, body.velocity.linear) * body.mass;
    for (int axis = 0; axis < 3; ++axis)
      whole.inertia.column(axis) +=
          body.inertia.column(axis) + cross(arm, cross(kIdentity.column(axis), arm)) * body.mass;
  }
  whole.velocity.angular = inverse(whole.inertia) * spin;
  return whole;
}

Twist carried_by(const MovingMass& whole, const Twist& velocity, const MovingMass& body) {
  return {velocity.at(body.centre - whole.centre), velocity.angular};
}

}  // namespace

double kinetic_energy(std::span<const MovingMass> bodies) {
  double energy = 0;
  for (const auto& [mass, inertia, centre, velocity] : bodies)
    energy += (mass * length_squared(velocity.linear) + dot(velocity.angular, inertia * velocity.angular)) / 2;
  return energy;
}

void match_momentum(std::span<MovingMass> bodies, std::span<const MovingMass> wanted) {
  const MovingMass whole = as_one(bodies), goal = as_one(wanted);
  const Vec3 momentum = goal.velocity.linear * goal.mass;
  const Vec3 spin = goal.inertia * goal.velocity.angular + cross(goal.centre - whole.centre, momentum);
  const Twist change = Twist{momentum / whole.mass, inverse(whole.inertia) * spin} - whole.velocity;
  for (MovingMass& body : bodies) body.velocity = body.velocity + carried_by(whole, change, body);
}

void limit_energy(std::span<MovingMass> bodies, double most) {
  const MovingMass whole = as_one(bodies);
  const double shared = kinetic_energy({&whole, 1}), all = kinetic_energy(bodies);
  if (all <= most || all <= shared) return;
  const double scale = std::sqrt(std::max(0.0, most - shared) / (all - shared));
  for (MovingMass& body : bodies) {
    const Twist rigid = carried_by(whole, whole.velocity, body);
    body.velocity = rigid + (body.velocity - rigid) * scale;
  }
}

}  // namespace kiln
