// The moments at which a body's motion can be changed unseen: its start, and its impacts.
#pragma once

#include "core/run/direct/rehearsal.h"

namespace kiln {

// A change of velocity and one of spin, each along three axes. Its length is at most 1.
using Tweak = std::array<double, 6>;

struct Chance {
  State before;  // at the start of the step that holds it
  Nudge blank;   // with no change yet
  // Of the body with what is glued to it, just after the start or the impact.
  Twist velocity;
  Vec3 centre;           // of mass, from the body's own
  Mat3 spread;           // its inertia for each kilogram, along world axes
  double radius = 0;     // of gyration
  double speed = 0;      // that changes are a share of
  double most_gain = 0;  // of kinetic energy, for each kilogram

  // A tweak of length 1 changes the velocity by `share` of the speed.
  Nudge nudge(const Tweak& tweak, double share) const;
};

// Steps on to the next chance of a body that then has a target ahead, and a little beyond it. `past` are the blanks of
// those that have been met, by time.
std::optional<Chance> next_chance(Rehearsal& rehearsal, std::span<const Target> targets, std::span<const Nudge> past);

}  // namespace kiln
