// The bonds of a point in the bulk. Lengths are in spacings, and Young's modulus and the density are 1.
#pragma once

#include "core/peridynamics/lattice.h"

namespace kiln::peridynamics {

inline constexpr std::size_t kBonds = 122;  // the lattice's vectors within the horizon

struct Bond {
  Cell step;
  Vec3 direction;
  double length = 0;
  double stiffness = 0;  // force over elongation
};

struct Stencil {
  std::array<Bond, kBonds> bonds;
  // The energy that a crack takes per area, over the square of the critical stretch. It is the mean of all directions.
  double crack_energy = 0;
};

const Stencil& stencil();

}  // namespace kiln::peridynamics
