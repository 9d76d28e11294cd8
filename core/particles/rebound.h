// What bodies do to a particle that neither sticks nor vanishes: it bounces, slides, rests, or is pushed.
#pragma once

#include "core/particles/barriers.h"

namespace kiln {

// A closing wedge throws a particle out at no more than this many times the speed of its sides. Beyond that, it jams.
inline constexpr double kMostWedgeGain = 4;

struct ReboundRules {
  std::vector<Surface> surfaces;  // by obstacle
  double dt = 0;
  bool mirrors_position = false;  // walls reflect Brownian motion, whatever they are made of
  bool mirrors_velocity = false;
};

// Corrects the flight of a particle, which is still as it was at the start of the path, and sets its support. Returns a
// body that left it no room, and that has passed over it; or kNone.
BodyId rebound(const ParticleBarriers& barriers, const ReboundRules& rules, const ParticlePath& path,
               const Barrier& first, Particle& particle, ParticleFlight& flight);

}  // namespace kiln
