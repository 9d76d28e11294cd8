#include "core/liquid/kick/kick.h"

#include "core/liquid/kick/gap_pressure.h"
#include "core/liquid/kick/momentum.h"
#include "core/liquid/kick/surface_tension.h"

namespace kiln::liquid {
namespace {

constexpr double kNearest = 0.4;      // to a wall, in spacings; a little under the half at which liquid rests
constexpr double kFineEnough = 2e-3;  // an error in the pressure, as a share of what gravity does in a kick

struct Effort {
  double reduction = 0;
  int friction_iterations = 0;
};

Effort effort_of(Quality quality) {
  return quality == Quality::kDraft ? Effort{0.08, 8} : quality == Quality::kFilm ? Effort{0.04, 12} : Effort{0.01, 24};
}

// How fast gravity and surface tension can shake one particle, in 1/s.
double shaking_of(const SceneDescription& scene) {
  const double spacing = scene.liquids->spacing;
  double tension = 0;
  for (const LiquidDescription& liquid : scene.liquids->liquids)
    tension = std::max(tension, liquid.surface_tension / (liquid.density * square(spacing)));
  return std::sqrt((length(scene.gravity) + 4 * tension) / spacing);
}

}  // namespace

// The flow gets the outer forces, and for now the last pressure too, so that viscosity meets one that is nearly right.
void Kicker::start_flow(const Particles& particles, const Stencil::Setting& setting) {
  const LiquidScene& scene = *setting.scene.liquids;
  const KickUnits& units = setting.units;
  const auto acceleration = static_cast<float>(units.acceleration());
  const Float4 fall = to_float4(setting.scene.gravity) * acceleration;
  [count = particles.size()](auto&... lists) { (lists.resize(count), ...); }(problem_.gradients, problem_.pressures,
                                                                             viscosities_, tensions_);
  parallel_for(particles.size(), 2 * kChunk, [&](std::size_t i) {
    const Particle& particle = particles[i];
    const LiquidDescription& liquid = scene.liquids[particle.liquid];
    const Float4 gained = fall + particle.pushed.lanes() * static_cast<float>(units.speed());
    problem_.gradients[i] = particle.gradient.lanes() * acceleration;
    problem_.pressures[i] = static_cast<float>(particle.pressure * units.pressure());
    problem_.flow[i] += gained - problem_.gradients[i];
    stencil_.velocities[i] += gained;
    viscosities_[i] =
        liquid.is_granular() ? -1 : static_cast<float>(liquid.viscosity * units.span * units.spacing / units.mass);
    tensions_[i] = static_cast<float>(liquid.surface_tension * square(units.span) / units.mass);
  });
}

// The pressure lets a lone drop settle onto a wall slowly. This stops it there.
void Kicker::keep_off_walls(const KickUnits& units) {
  Boundary& boundary = stencil_.boundary;
  std::vector<Twist> changes = boundary.changes();
  const auto stop = [&](Contact& contact) {
    const std::uint32_t i = contact.particle;
    const Vec3 slip = to_vec3(problem_.flow[i]) - contact.velocity - Boundary::change_at(contact, changes);
    const double closing =
        -dot(contact.normal, slip) - std::max(contact.distance - kNearest, 0.0) * units.span / units.interval;
    if (closing <= 0 || problem_.is_granular[i] != 0) return;
    const Vec3 impulse = contact.normal * (closing * contact.openness /
                                           (1 / stencil_.masses[i] + boundary.mobility_at(contact, contact.normal)));
    problem_.flow[i] += to_float4(impulse) / stencil_.masses[i];
    contact.impulse -= impulse;
    for (int k = 0; k < 3 && contact.movers[k] != kNone; ++k) {
      Mover& mover = boundary.movers[contact.movers[k]];
      changes[contact.movers[k]] = mover.change =
          mover.change - mover.bare(impulse_at(contact.arm, impulse * contact.shares[k]));
    }
  };
  for (Contact* contact : boundary.moving) stop(*contact);
  parallel_tasks(boundary.contacts.size(), [&](std::size_t chunk) {
    for (Contact& contact : boundary.contacts[chunk]) {
      if (!contact.moves()) stop(contact);
    }
  });
}

KickOutcome Kicker::rehearse(Particles& particles, const Stencil::Setting& setting, WetPoints& wet) {
  const std::vector<LiquidDescription>& liquids = setting.scene.liquids->liquids;
  const KickUnits& units = setting.units;
  const Effort effort = effort_of(setting.scene.solver.quality);
  const double shaking = shaking_of(setting.scene) * units.span;
  KickOutcome outcome;
  stencil_.build(particles, setting);
  stencil_.boundary.find_movers(particles, stencil_.links, stencil_.masses, setting.solids, wet, units);

  problem_.shaking = static_cast<float>(shaking);
  problem_.is_granular.resize(particles.size());
  parallel_for(particles.size(), 8 * kChunk,
               [&](std::size_t i) { problem_.is_granular[i] = liquids[particles[i].liquid].is_granular() ? 1 : 0; });
  hyperviscosity_.apply(stencil_, static_cast<float>(shaking), problem_.is_granular, problem_.flow);
  start_flow(particles, setting);
  if (!std::ranges::all_of(liquids, &LiquidDescription::is_granular))
    outcome.viscosity_converged = viscosity_solver_.apply(stencil_, viscosities_, problem_.flow);
  parallel_for(particles.size(), 8 * kChunk, [&](std::size_t i) { problem_.flow[i] += problem_.gradients[i]; });
  add_gap_pressure(stencil_, setting, problem_);
  if (std::ranges::any_of(liquids, [](const LiquidDescription& liquid) { return liquid.surface_tension > 0; }))
    find_tensions(stencil_, tensions_, problem_.tensions);

  const bool has_sand = std::ranges::any_of(liquids, &LiquidDescription::is_granular);
  if (has_sand) friction_solver_.begin(stencil_, particles, setting, problem_);
  problem_.reduction = effort.reduction;
  problem_.fine_enough = kFineEnough * square(shaking) + 1e-7;
  outcome.pressure_converged = pressure_solver_.project(stencil_, problem_);
  if (has_sand) friction_solver_.finish(stencil_, effort.friction_iterations, units, problem_, particles);
  keep_off_walls(units);
  outcome.compression = problem_.compression;

  parallel_for(particles.size(), 4 * kChunk, [&](std::size_t i) {
    particles[i].pressure = static_cast<float>(problem_.pressures[i] / units.pressure());
    particles[i].gradient = to_float3(problem_.gradients[i] / static_cast<float>(units.acceleration()));
  });
  return outcome;
}

// What restores momentum is left out of the drift, since no pressure has balanced it yet.
KickOutcome Kicker::kick(Particles& particles, const Stencil::Setting& setting, Solids& solids, WetPoints& wet) {
  const KickUnits& units = setting.units;
  const KickOutcome outcome = rehearse(particles, setting, wet);
  const auto smooth = static_cast<float>(2 * length(setting.scene.gravity));
  const auto speed = static_cast<float>(1 / units.speed()),
             shifting = static_cast<float>(units.spacing / units.interval);
  parallel_for(particles.size(), 4 * kChunk, [&](std::size_t i) {
    Particle& particle = particles[i];
    particle.pushed = {};
    particle.density = stencil_.densities[i];
    if (particle.inflow != kNone) return;
    const Float4 velocity = problem_.flow[i] * speed;
    const Float4 acceleration = (velocity - particle.velocity.lanes()) / static_cast<float>(units.span);
    particle.acceleration = to_float3(acceleration * std::min(smooth / (length3(acceleration) + 1e-30F), 1.0F));
    const float stirred = problem_.is_granular[i] != 0
                              ? ramp(stencil_.strain_rates[i] / (problem_.shaking + 1e-20F), kCreep, 2 * kCreep)
                              : 1;
    particle.drift = to_float3(velocity + stencil_.shifts[i].lanes() * (stirred * shifting));
  });
  pools_ = find_pools(pressure_solver_.cells());
  restore_momentum(stencil_, particles, pools_, units.spacing, problem_.flow);
  parallel_for(particles.size(), 4 * kChunk, [&](std::size_t i) {
    if (particles[i].inflow == kNone) particles[i].velocity = to_float3(problem_.flow[i] * speed);
  });
  stencil_.boundary.hand_over(particles, solids, wet, units);
  return outcome;
}

}  // namespace kiln::liquid
