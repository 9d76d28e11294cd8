// What rigid bodies do to a brittle solid: a blow, or a steady load. All is in the solid's frame, at rest.
#pragma once

#include "core/peridynamics/solid.h"

namespace kiln::peridynamics {

// A point of the solid that a body touches, or may within the blow.
struct Touch {
  std::uint32_t point = 0;
  Vec3 normal;  // out of that body
  double gap = 0;
};

struct Striker {
  std::vector<Touch> touches;
  Vec3 centre;              // of mass
  Twist velocity;           // against the solid
  double inverse_mass = 0;  // 0 if nothing moves it
  Mat3 inverse_inertia{};
  bool has_pushed = false;
};

// Follows the waves and cracks until the strikers no longer drive them, and leaves the strikers with their last
// velocities. Returns whether a bond broke.
bool strike(BrittleSolid& solid, std::span<Striker> strikers);

// A stiff body that presses with a given force, which it shares among its points as the solid gives way.
struct Platen {
  std::vector<std::uint32_t> points;
  Vec3 force;
};

// Finds the solid's strain, and if that is too much, follows its cracks. Weight or inertia balances what the platens do
// not. Returns the greatest stretch over the critical one, before any crack.
double press(BrittleSolid& solid, std::span<const Platen> platens);

}  // namespace kiln::peridynamics
