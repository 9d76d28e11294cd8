#include "core/liquid/drift.h"

#include "core/liquid/boundary/particle_sweep.h"
#include "core/liquid/kernel.h"

namespace kiln::liquid {
namespace {

struct Drifted {
  DriftOutcome outcome;
  std::vector<std::pair<std::size_t, Stop>> stops;

  void operator+=(const Drifted& other) {
    outcome.extremes += other.outcome.extremes;
    stops.insert(stops.end(), other.stops.begin(), other.stops.end());
    if (other.outcome.pinched == kNone) return;
    outcome.pinched = other.outcome.pinched;
    outcome.pinched_by = other.outcome.pinched_by;
  }
};

// An inelastic impact between a particle and the surface that stopped it. A deformable keeps its velocity for a whole
// step, so a drift that is a `share` of that meets only so much of its momentum.
void apply_impact(Particle& particle, double mass, double share, const Stop& stop, const Twist& gained_before,
                  Solids& solids, WetPoints& wet) {
  const Solid& solid = solids[stop.piece.solid];
  const Vec3 arm = stop.point - solid.positions[1];
  const Vec3 wall = stop.velocity + (solid.gained - gained_before).at(arm);
  const double approach = dot(stop.normal, wall - particle.velocity.vec3());
  if (approach <= 0) return;
  const Twist unit{stop.normal, cross(arm, stop.normal)};
  const double yielding =
      solid.is_dynamic() ? dot(stop.normal, solid.response_to(unit).at(arm)) / solid.memory.mass_scale : 0;
  double impulse = approach / (1 / mass + yielding);
  if (solid.is_dynamic()) solids.take_impact(stop.piece.solid, unit * -impulse);
  if (solid.is_deformable()) {
    const Triangle& corners = solids.corners_of(stop.piece);
    const Vec3 shares = corner_shares(stop.piece.shape, stop.point);
    double lightness = 0;
    for (int k = 0; k < 3; ++k) lightness += square(shares[k]) / (solid.obstacle.point_masses[corners[k]] * share);
    impulse = approach / (1 / mass + lightness);
    for (int k = 0; k < 3; ++k) wet.at(solid.obstacle, corners[k]).gathered -= stop.normal * (impulse * shares[k]);
  }
  particle.velocity = to_float3(particle.velocity.vec3() + stop.normal * (impulse / mass));
  particle.drift = to_float3(particle.drift.vec3() + stop.normal * (impulse / mass));
}

}  // namespace

void Extremes::add(const Particle& particle) {
  const Float4 pushed = particle.pushed.lanes();
  *this += {{particle.position, particle.position},
            length3(particle.velocity.lanes() + pushed),
            length3(pushed),
            particle.liquid};
}

void Extremes::operator+=(const Extremes& other) {
  bounds = merged(bounds, other.bounds);
  top_push = std::max(top_push, other.top_push);
  if (other.top_speed > top_speed || std::isnan(other.top_speed)) {
    top_speed = other.top_speed;
    fastest = other.fastest;
  }
}

Extremes extremes_of(const Particles& particles) {
  return sum_over_chunks(particles.size(), [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
    Extremes own;
    for (std::size_t i = begin; i < end; ++i) own.add(particles[i]);
    return own;
  });
}

DriftOutcome drift(Particles& particles, Solids& solids, WetPoints& wet, const LiquidScene& scene, double length) {
  solids.aim(length);
  wet.drift(length);
  const ParticleSweep fresh_sweep(solids, scene.spacing);
  Drifted all = sum_over_chunks(particles.size(), [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
    ParticleSweep sweep = fresh_sweep;
    Drifted own;
    for (std::size_t i = begin; i < end; ++i) {
      Particle& particle = particles[i];
      const Vec3 move = particle.drift.vec3() * length;
      particle.clearance -= static_cast<float>(sweep.approach_of(move) / scene.spacing);
      if (particle.clearance > 0.02F || particle.inflow != kNone || !is_finite(move)) {
        particle.position += move;
      } else {
        particle.position = sweep.follow(particle.position, particle.position + move, particle.liquid);
        for (const Stop& stop : sweep.stops()) own.stops.emplace_back(i, stop);
        if (sweep.passed_by() != kNone) {
          own.outcome.pinched = particle.liquid;
          own.outcome.pinched_by = solids[sweep.passed_by()].obstacle.body;
        }
      }
      own.outcome.extremes.add(particle);
    }
    return own;
  });
  std::vector<Twist> gained(solids.size());
  for (std::size_t s = 0; s < solids.size(); ++s) gained[s] = solids[s].gained;
  for (const auto& [i, stop] : all.stops)
    apply_impact(particles[i], scene.particle_mass(particles[i].liquid), length / solids.step_length(), stop,
                 gained[stop.piece.solid], solids, wet);
  solids.arrive();
  all.outcome.has_impacts = !all.stops.empty();
  return all.outcome;
}

void push(Particles& particles, const SceneDescription& scene, const SubsystemStep& step, const Aabb& bounds) {
  const LiquidScene& own = *scene.liquids;
  // A liquid that is being settled is damped about as fast as its longest wave swings.
  const double damping =
      own.settles ? 1.5 * std::sqrt(length(scene.gravity) / (length(bounds.size()) + own.spacing)) : 0;
  std::vector<PointForces> forces(own.liquids.size());
  std::vector<double> masses(own.liquids.size());
  for (std::size_t i = 0; i < forces.size(); ++i) forces[i] = step.forces.on(own.liquids[i].name);
  for (const Particle& particle : particles) masses[particle.liquid] += own.particle_mass(particle.liquid);
  parallel_for(particles.size(), kChunk, [&](std::size_t i) {
    Particle& particle = particles[i];
    const LiquidDescription& liquid = own.liquids[particle.liquid];
    const PointForces& acting = forces[particle.liquid];
    const Vec3 velocity = particle.velocity.vec3();
    Vec3 acceleration = acting.acceleration(particle.position, velocity, masses[particle.liquid], liquid.density);
    if (!liquid.is_granular()) acceleration -= (velocity + particle.pushed.vec3()) * std::min(damping, 1 / step.dt);
    // Air drags a lone particle as a ball of its volume, and others as far as they lack neighbours.
    constexpr double kBallDrag = 0.5 * 0.47 * 1.21;  // a half, a sphere's drag coefficient, its section at unit volume
    const double exposure = (1 - particle.density) / (1 - kOwnDensity);
    if (const auto wind = exposure > 0.01 ? acting.wind(particle.position) : std::nullopt) {
      const Vec3 flow = *wind - velocity;
      acceleration +=
          flow * (exposure * kBallDrag * air_density(scene.unit) * length(flow) / (liquid.density * own.spacing));
    }
    particle.pushed = to_float3(particle.pushed.vec3() + acceleration * step.dt);
  });
}

}  // namespace kiln::liquid
