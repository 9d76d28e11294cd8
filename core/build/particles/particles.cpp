#include <algorithm>

#include "core/base/random.h"
#include "core/build/particles/air.h"
#include "core/build/particles/debris.h"
#include "core/build/particles/emitter.h"
#include "core/build/particles/presets.h"
#include "core/build/stages.h"
#include "core/math/elementary.h"

namespace kiln {
namespace {

constexpr double kBoltzmann = 1.380649e-23;  // J/K
constexpr double kAirViscosity = 1.81e-5;    // Pa s, at 20 degrees Celsius

// The name is part of it, so that two systems with the same keys differ.
std::uint64_t seed_for(const std::string& name, std::uint64_t seed) {
  for (const char letter : name) seed = scramble(seed) ^ static_cast<unsigned char>(letter);
  return scramble(seed);
}

void set_heat(const spec::ParticleMotion& given, ParticleSystemDescription& system) {
  if (given.temperature.given() && !system.heat) system.heat.emplace();
  if (!system.heat) return forbid(R"(this is for particles with a "temperature")", given.cooling_time, given.buoyancy);
  system.heat = {given.temperature.value_or(system.heat->temperature),
                 given.cooling_time.value_or(system.heat->cooling_time),
                 given.buoyancy.value_or(system.heat->buoyancy)};
}

void set_brownian(const spec::Particles& given, const BuildContext& context, ParticleSystemDescription& system) {
  const spec::Brownian& brownian = *given.motion.brownian;
  forbid_together(brownian.diffusion, brownian.temperature);
  const bool needs_drag = !given.motion.drag.given() && system.drag == 0;
  if (brownian.diffusion.given()) {
    forbid(R"(particles that diffuse have no inertia to keep a velocity; use "wind")", given.emitter.velocity,
           given.emitter.speed, given.emitter.inherit_velocity);
    system.diffusion = context.converted(brownian.diffusion);
    if (needs_drag) system.drag = kInfinity;
  } else if (brownian.temperature.given()) {
    const double width = (system.width.low + system.width.high) / 2;
    const double density = context.scene.materials[system.material].density;
    const double mass = system.mass.value_or(density * kPi / 6 * width * square(width));
    system.thermal_speed = std::sqrt(kBoltzmann * *brownian.temperature * context.from_si(2) / mass);
    if (needs_drag) system.drag = 3 * kPi * kAirViscosity * context.from_si(-1) * width / mass;  // Stokes's law
  } else {
    brownian.origin.fail(R"(give a "diffusion" in m^2/s, or a "temperature" in kelvins)");
  }
}

void set_particle_motion(const spec::Particles& whole, const Pose& frame, const BuildContext& context,
                         ParticleSystemDescription& system) {
  const spec::ParticleMotion& given = whole.motion;
  set_heat(given, system);
  system.mass = given.mass.if_given();
  system.gravity_scale = given.gravity_scale.value_or(system.gravity_scale);
  system.drag = given.drag.value_or(system.drag);
  system.wind = rotate(frame.rotation, *given.wind);
  system.turbulence.speed = given.turbulence.value_or(system.turbulence.speed);
  system.turbulence.size = given.eddy_size.value_or(system.turbulence.size);
  system.turbulence.drift += system.wind;
  system.on_contact = *given.on_contact;
  if (given.brownian.given()) set_brownian(whole, context, system);
  if (system.drag == 0) {
    forbid(R"(the air moves particles only through their "drag"; give one above 0, such as 5)", given.wind,
           given.turbulence, given.brownian);
  }
}

ParticleSystemDescription system_of(const spec::Particles& given, const std::string& name, const SceneFiles::File& file,
                                    SceneTables& tables, BuildContext& context) {
  const spec::ParticlePreset preset = *given.type;
  if (!is_plume(preset)) forbid(R"(this is for dust, smoke and fire; for each particle's, use "width")", given.size);
  const double size = given.size.given() ? *given.size * context.metres() : kUsualPlumeSize;
  ParticleSystemDescription system = preset_particles(preset, size, context.scene);
  system.name = name;
  system.seed = seed_for(name, context.seed + *given.seed);
  system.material = given.material.given()
                        ? tables.materials.find(given.material)
                        : tables.materials.unless_defined(preset_particle_material(preset, context.scene.unit));
  set_emitter(given.emitter, file, tables.shapes, context, system.emitter);
  system.lifetime = range_of(given.lifetime, system.lifetime);
  system.width = range_of(given.width, system.width);
  system.growth = given.growth.value_or(system.growth);
  set_particle_motion(given, file.pose, context, system);
  tables.groups.apply(given.filter, system);
  if (given.debris.given()) system.debris = debris_of(*given.debris, tables, context);
  return system;
}

// At the most, and leaving out those of events, which cannot be foreseen.
double particles_alive(const ParticleSystemDescription& system, const Timing& timing) {
  const EmitterDescription& emitter = system.emitter;
  const double until = std::min(emitter.end, timing.pre_roll + timing.duration * timing.time_scale);
  return static_cast<double>(emitter.count) +
         emitter.rate * std::clamp(until - emitter.start, 0.0, system.lifetime.high);
}

}  // namespace

void build_particles(const SceneFiles& files, SceneTables& tables, BuildContext& context) {
  std::map<std::string, std::pair<const spec::Particles*, const SceneFiles::File*>> by_name;
  for (const SceneFiles::File& file : files.all()) {
    for (const spec::Particles& given : *file.scene->particles) {
      const std::string name = file.prefix + name_of(given.name);
      context.add_object(name, given.name.origin());
      by_name[name] = {&given, &file};
    }
  }
  ParticleScene scene;
  double alive = 0;
  for (const auto& [name, entry] : by_name) {
    const auto [given, file] = entry;
    scene.systems.push_back(system_of(*given, name, *file, tables, context));
    const auto has_liquids = [](const spec::Scene* one) { return !one->liquids->empty(); };
    if (scene.systems.back().emitter.source == ParticleSource::kLiquid &&
        std::ranges::none_of(files.distinct(), has_liquids))
      given->origin.fail(
          R"(these are born where a liquid churns, and the scene has no "liquids"; add one, or give another "from")");
    alive += particles_alive(scene.systems.back(), context.scene.timing);
    if (alive > static_cast<double>(kMostParticles)) {
      given->origin.fail("about " + rounded_text(alive) + " particles would be alive at once, and the limit is " +
                         std::to_string(kMostParticles) + "; lower the rate, count or lifetime");
    }
  }
  std::vector<std::string> fires;
  for (const auto& [name, entry] : by_name) {
    if (*entry.first->type == spec::ParticlePreset::kFire) fires.push_back(name);
  }
  scene.air = air_for(files.all().front().scene->settings.air, scene.systems, std::move(fires), context);
  if (!scene.systems.empty()) context.scene.particles = std::make_shared<ParticleScene>(std::move(scene));
}

}  // namespace kiln
