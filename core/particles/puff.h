// How the motion of a puff is shared between itself and the air that it is part of.
#pragma once

#include "core/math/elementary.h"
#include "core/particles/particle.h"

namespace kiln {

// The air has the eddies that its cells can hold, so a puff adds only the smaller ones. Their speed goes with the cube
// root of their size.
inline TurbulenceDescription own_eddies(const SceneDescription& scene, const ParticleSystemDescription& system) {
  TurbulenceDescription eddies = system.turbulence;
  if (!system.is_gas || !scene.particles || !scene.particles->air) return eddies;
  const double share = std::min(1.0, scene.particles->air->cell_size / eddies.size);
  return {eddies.speed * math::cbrt(share), eddies.size * share, eddies.drift};
}

// Of a puff, beside the `draught` that it now meets. Its throw sets the air going too, so what that gains in the same
// direction is taken from the puff's motion through it, or the throw would count twice.
inline Vec3 own_velocity(const Particle& puff, const Vec3& wind, const Vec3& draught) {
  const Vec3 own = puff.velocity - puff.draught, slip = own - wind;
  const double caught_up = dot(draught - puff.draught, slip);
  return caught_up > 0 ? own - slip * std::min(1.0, caught_up / length_squared(slip)) : own;
}

// Air slips past a wall and does not bounce off it. So a contact may stop a puff's own motion through the air, but
// gives it none: the rest of the `change` of its velocity is the air's, and is gone with the next step.
inline Vec3 draught_after_contact(const ParticleFlight& free, const Vec3& change) {
  const Vec3 way = normalized_or(change, {});
  return free.draught + way * std::max(0.0, length(change) - std::max(0.0, -dot(free.velocity - free.draught, way)));
}

}  // namespace kiln
