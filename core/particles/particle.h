#pragma once

#include "core/scene/particles.h"

namespace kiln {

// A point that a body carries.
struct ParticleAnchor {
  // In the collider's frame; or, on a triangle that deforms, along its first two edges and its normal.
  Vec3 coordinates;
  std::uint32_t triangle = kNone;
};

struct Particle {
  std::uint64_t id = 0;
  Vec3 position, velocity;
  double born = 0, dies = kInfinity;  // s on the physics clock
  double width = 0;                   // at birth
  double heat = 0;                    // K above the air's temperature, at birth
  BodyId support = kNone;             // what it lay or slid on in its last step; or, if it sticks, what it is stuck to
  ParticleAnchor anchor;              // where it is stuck
  double turn = 0;                    // rad that it has tumbled through, if it is drawn as debris
  Vec3 draught;                       // the part of a puff's velocity that is the air's own
};

// Where a particle is heading for, at the end of a step.
struct ParticleFlight {
  Vec3 position, velocity;
  Vec3 draught;
};

// Times that differ by less than this share of a step are the same.
inline constexpr double kParticleInstant = 1e-6;

// How far from bodies its middle keeps.
inline double contact_radius(const ParticleSystemDescription& system, const Particle& particle) {
  return particle.width * (system.is_gas ? 0.05 : 0.5);
}

inline double width_at(const ParticleSystemDescription& system, const Particle& particle, double time) {
  return particle.width + system.growth * std::max(0.0, time - particle.born);
}

inline double heat_at(const Particle& particle, const ParticleHeat& heat, double time) {
  return particle.heat / (1 + std::max(0.0, time - particle.born) / heat.cooling_time);
}

}  // namespace kiln
