// The defaults of each type of particle.
#pragma once

#include "core/scene/scene.h"
#include "io/particles/particle_keys.h"

namespace kiln {

inline constexpr double kUsualPlumeSize = 0.5;  // m

constexpr bool is_plume(ParticlePreset preset) { return preset >= ParticlePreset::kDust; }

// In the scene's units. The emitter has both a rate and the count for an event, and is a Gaussian source in the world.
// `size` is the width of a plume's source, in metres.
ParticleSystemDescription preset_particles(ParticlePreset preset, double size, const SceneDescription& scene);

Material preset_particle_material(ParticlePreset preset, LengthUnit unit);

}  // namespace kiln
