#include "core/particles/integrator.h"

#include "core/particles/puff.h"
#include "core/particles/random_draws.h"
#include "core/scene/liquids.h"

namespace kiln {
namespace {

// Below this product of drag and time, series take the place of differences that would cancel. The first term that they
// leave out is then negligible.
constexpr double kSlightDrag = 0.01;

}  // namespace

ParticleIntegrator::Relaxation::Relaxation(double drag, double seconds) : span(seconds) {
  const double z = drag * span;
  if (z < kSlightDrag) {
    fall = square(span) / 2 * (1 - z / 3 * (1 - z / 4 * (1 - z / 5 * (1 - z / 6 * (1 - z / 7)))));
    coast = span - drag * fall;
    kept = 1 - drag * coast;
    position_noise = span * std::sqrt(z / 6 * (1 - z * z / 10));
  } else {
    kept = math::exp(-z);
    coast = (1 - kept) / drag;
    fall = (span - coast) / drag;
    position_noise = std::sqrt(2 * z - 4 * (1 - kept) / (1 + kept)) / drag;
  }
  velocity_noise = std::sqrt(drag * coast * (1 + kept));
}

ParticleIntegrator::ParticleIntegrator(const SceneDescription& scene, const ParticleSystemDescription& system,
                                       const Turbulence& turbulence, const SubsystemStep& step)
    : scene_(scene),
      system_(system),
      turbulence_(turbulence),
      step_(step),
      forces_(step.forces.on(system.name)),
      gravity_(scene.gravity),
      density_(scene.materials[system.material].density),
      whole_step_(system.diffusion ? 0 : system.drag, step.dt) {}

// A ball with half of its volume as added mass, and the drag of Stokes plus that of Newton. Sand just holds it.
ParticleIntegrator::Immersion ParticleIntegrator::immersion_of(const Particle& particle) const {
  constexpr double kLeastFill = 0.2, kFullFill = 0.5;  // a wall leaves a half
  constexpr double kNewtonDrag = 0.75 * 0.44;
  Immersion sum;
  if (step_.current == nullptr) return sum;
  double fill = 0;
  for (std::size_t index = 0; index < step_.current->liquids.size(); ++index) {
    const LiquidDescription& liquid = scene_.liquids->liquids[index];
    if (!groups_meet(system_, liquid)) continue;
    const CurrentSample around = step_.current->liquids[index].at(particle.position);
    if (around.fill == 0) continue;
    const Vec3 velocity = around.velocity / around.fill;
    const double own = system_.is_gas ? air_density(scene_.unit) : density_, inertia = own + liquid.density / 2;
    const double drag = liquid.is_granular() ? 100 / step_.dt
                                             : (18 * liquid.viscosity / particle.width +
                                                kNewtonDrag * liquid.density * length(velocity - particle.velocity)) /
                                                   (particle.width * inertia);
    const Vec3 lift = gravity_ * (own - liquid.density) + around.acceleration * (1.5 * liquid.density / around.fill);
    fill += around.fill;
    sum.drag += drag * around.fill;
    sum.acceleration += (velocity * drag + (liquid.is_granular() ? Vec3{} : lift / inertia)) * around.fill;
  }
  if (fill <= kLeastFill) return {};
  const double share = std::min((fill - kLeastFill) / (kFullFill - kLeastFill), 1.0);
  return {share, sum.drag * share / fill, sum.acceleration * (share / fill)};
}

ParticleFlight ParticleIntegrator::integrate(const Particle& particle) const {
  const Immersion immersion = system_.diffusion ? Immersion{} : immersion_of(particle);
  if (particle.born <= step_.start && immersion.share == 0) return integrate(particle, whole_step_, immersion);
  const double span = particle.born <= step_.start ? step_.dt : std::max(0.0, step_.start + step_.dt - particle.born);
  const double drag = system_.diffusion ? 0 : system_.drag * (1 - immersion.share) + immersion.drag;
  return integrate(particle, Relaxation(drag, span), immersion);
}

// Forces and the air are sampled halfway, which makes the step one of second order.
ParticleFlight ParticleIntegrator::integrate(const Particle& particle, const Relaxation& over,
                                             const Immersion& immersion) const {
  const Vec3 halfway = particle.position + (particle.velocity - particle.draught) * (over.coast / 2) +
                       particle.draught * (over.span / 2);
  const double time = step_.start + step_.dt - over.span / 2;
  double weight = system_.gravity_scale;
  if (const std::optional<ParticleHeat>& heat = system_.heat; heat && !(system_.is_gas && step_.draught != nullptr))
    weight -= heat->buoyancy * heat_at(particle, *heat, time) / kAirTemperature;
  Vec3 acceleration = gravity_ * weight, air = system_.wind;
  if (!forces_.empty()) {
    acceleration += forces_.acceleration(halfway, particle.velocity, system_.mass.value_or(kImmovableMass), density_);
    if (system_.drag > 0) air += forces_.wind(halfway).value_or(Vec3{});
  }
  if (system_.turbulence.speed > 0) air += turbulence_.velocity(halfway, time);
  // A puff is air, so the pressure that turns the air turns it too. Only its motion against that air takes time to die
  // away. Anything else follows by its drag.
  const bool is_in_air = step_.draught != nullptr && system_.drag > 0;
  const Vec3 draught = is_in_air ? step_.draught->at(halfway) * (1 - immersion.share) : Vec3{};
  const bool is_air = is_in_air && system_.is_gas && !system_.diffusion;
  if (is_in_air && !is_air) air += draught;

  if (system_.diffusion) {
    const Vec3 drift = air + acceleration / system_.drag;
    const Vec3 walk = ParticleDraws(system_.seed, particle.id, step_.index).gaussian();
    return {particle.position + drift * over.span + walk * std::sqrt(2 * *system_.diffusion * over.span), drift};
  }
  Vec3 push = acceleration + air * system_.drag;
  if (immersion.share > 0) push = push * (1 - immersion.share) + immersion.acceleration;
  const Vec3 own = is_air ? own_velocity(particle, air, draught) : particle.velocity;
  ParticleFlight flight{particle.position + (own * over.coast + push * over.fall), own * over.kept + push * over.coast};
  if (is_air) flight = {flight.position + draught * over.span, flight.velocity + draught, draught};
  if (system_.thermal_speed) {
    ParticleDraws draws(system_.seed, particle.id, step_.index);
    const Vec3 velocity_noise = draws.gaussian() * (*system_.thermal_speed * over.velocity_noise);
    flight.velocity += velocity_noise;
    flight.position += velocity_noise * (over.coast / (1 + over.kept)) +
                       draws.gaussian() * (*system_.thermal_speed * over.position_noise);
  }
  return flight;
}

}  // namespace kiln
