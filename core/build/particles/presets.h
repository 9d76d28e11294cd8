// The defaults of each type of particle.
#pragma once

#include "core/scene/spec/particles.h"

namespace kiln {

inline constexpr double kUsualPlumeSize = 0.5;  // m

constexpr bool is_plume(spec::ParticlePreset preset) {
  return preset >= spec::ParticlePreset::kDust && preset <= spec::ParticlePreset::kFire;
}

// In the scene's units. The emitter has both a rate and the count for an event, and is a Gaussian source in the world.
// `size` is the width of a plume's source, in metres.
ParticleSystemDescription preset_particles(spec::ParticlePreset preset, double size, const SceneDescription& scene);

Material preset_particle_material(spec::ParticlePreset preset, LengthUnit unit);

}  // namespace kiln
