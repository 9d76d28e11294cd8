#include "core/build/particles/presets.h"

namespace kiln {

using spec::ParticlePreset;

namespace {

// In metres and seconds, at the usual size.
ParticleSystemDescription usual_particles(ParticlePreset preset, const Vec3& up) {
  const auto flat_spread = [&](double across, double along) { return splat(across) + up * (along - across); };
  switch (preset) {
    case ParticlePreset::kSparks:
      return {.emitter = {.rate = 200, .count = 30, .speed = {1, 6}},
              .lifetime = {0.4, 1.2},
              .width = {0.004, 0.008},
              .drag = 1.5,
              .heat = ParticleHeat{2000, 0.5, 0}};
    case ParticlePreset::kDust:
      return {.emitter = {.spread = splat(0.1), .rate = 200, .count = 10, .speed = {0.2, 2}},
              .lifetime = {1.5, 4},
              .width = {0.15, 0.35},
              .growth = 0.25,
              .is_gas = true,
              .gravity_scale = 0.04,
              .drag = 2.5,
              .turbulence = {0.35, 0.7}};
    case ParticlePreset::kSmoke:
      return {.emitter = {.spread = flat_spread(0.1, 0.03), .rate = 200, .count = 10},
              .lifetime = {3, 6},
              .width = {0.12, 0.22},
              .growth = 0.14,
              .is_gas = true,
              .gravity_scale = 0,
              .drag = 3,
              .turbulence = {0.35, 0.5, up * 0.4},
              .heat = ParticleHeat{430, 1.5, 1}};
    case ParticlePreset::kFire:
      return {.emitter = {.spread = flat_spread(0.1, 0.03), .rate = 3500, .count = 50},
              .lifetime = {0.3, 1.2},
              .width = {0.09, 0.16},
              .growth = 0.02,
              .is_gas = true,
              .gravity_scale = 0,
              .drag = 14,
              .turbulence = {0.7, 0.18, up * 1.4},
              .heat = ParticleHeat{2100, 0.3, 1}};
    case ParticlePreset::kFoam:
      return {.emitter = {.source = ParticleSource::kLiquid, .rate = 60, .speed = {0, 0.6}},
              .lifetime = {0.5, 2},
              .width = {0.003, 0.008},
              .drag = 1};
    case ParticlePreset::kPlain: break;
  }
  return {.emitter = {.rate = 100, .count = 10}};
}

ParticleRange scaled_range(const ParticleRange& range, double factor) {
  return {range.low * factor, range.high * factor};
}

}  // namespace

// Plumes under the same gravity look alike if their times go with the square root of their size.
ParticleSystemDescription preset_particles(ParticlePreset preset, double size, const SceneDescription& scene) {
  ParticleSystemDescription system = usual_particles(preset, up_vector(scene.up));
  const double time = std::sqrt(size / kUsualPlumeSize), length = size / kUsualPlumeSize / metres_in(scene.unit);
  const double speed = length / time;
  EmitterDescription& emitter = system.emitter;
  emitter.spread *= length;
  emitter.rate /= time;
  emitter.speed = scaled_range(emitter.speed, speed);
  system.lifetime = scaled_range(system.lifetime, time);
  system.width = scaled_range(system.width, length);
  system.growth *= speed;
  system.drag /= time;
  system.turbulence.speed *= speed;
  system.turbulence.size *= length;
  system.turbulence.drift *= speed;
  if (system.heat) system.heat->cooling_time *= time;
  return system;
}

Material preset_particle_material(ParticlePreset preset, LengthUnit unit) {
  constexpr Vec3 kColours[] = {{0.85, 0.7, 0.4}, {0.2, 0.18, 0.17}, {0.76, 0.7, 0.6},
                               {0.6, 0.6, 0.62}, {0.3, 0.29, 0.28}, {0.97, 0.98, 1}};
  const auto index = static_cast<std::size_t>(preset);
  Material material{.name = word_for(preset) + "_particles", .colour = kColours[index]};
  if (preset == ParticlePreset::kFoam) material.density = 300;
  material.density *= square(metres_in(unit)) * metres_in(unit);
  material.surface.restitution = is_plume(preset) || preset == ParticlePreset::kFoam ? 0 : 0.4;
  return material;
}

}  // namespace kiln
