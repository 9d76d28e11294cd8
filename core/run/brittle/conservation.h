// The lattice's pieces have not quite the masses of the meshes' pieces. These make their momentum and energy exact.
#pragma once

#include <span>

#include "core/math/mat3.h"
#include "core/math/twist.h"

namespace kiln {

// Along world axes.
struct MovingMass {
  double mass = 0;
  Mat3 inertia{};
  Vec3 centre;
  Twist velocity;
};

double kinetic_energy(std::span<const MovingMass> bodies);

// Adds one rigid motion to them all, so that they have the momentum and angular momentum of `wanted`.
void match_momentum(std::span<MovingMass> bodies, std::span<const MovingMass> wanted);

// Slows their motion against each other as far as it takes, which keeps their momentum.
void limit_energy(std::span<MovingMass> bodies, double most);

}  // namespace kiln
