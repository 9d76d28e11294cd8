#include "core/particles/particle_system.h"

#include "core/base/parallel.h"
#include "core/particles/contact_response.h"
#include "core/particles/integrator.h"
#include "core/particles/obstacle_motion.h"
#include "core/particles/puff.h"
#include "core/particles/random_draws.h"
#include "core/scene/deformables.h"

namespace kiln {
namespace {

constexpr std::size_t kParticleChunk = 1024;  // chosen as a trade between the overhead of a task and balance

bool is_newborn(const Particle& particle, const SubsystemStep& step) {
  return particle.born >= step.start - kParticleInstant * step.dt;
}

ParticlePath path_of(const Particle& particle, const ParticleFlight& flight, double radius, const SubsystemStep& step) {
  const double begun = particle.born > step.start ? (particle.born - step.start) / step.dt : 0;
  // The tolerance is far less than gravity moves a particle in a step, and far more than rounding does.
  const double tolerance = 1e-7 * radius + 1e-13 * max_component(abs(particle.position));
  return {particle.position, flight.position, begun, std::max(radius, 64 * tolerance), tolerance};
}

ResponseRules rules_of(const SceneDescription& scene, const ParticleSystemDescription& system,
                       std::span<const Obstacle> obstacles, double dt) {
  ResponseRules rules{{}, dt, system.diffusion || system.thermal_speed, system.thermal_speed.has_value()};
  rules.surfaces.reserve(obstacles.size());
  for (const Obstacle& obstacle : obstacles) {
    rules.surfaces.push_back(system.is_gas
                                 ? Surface{0, 0, 0}
                                 : surface_between(scene, system.material, party_of(scene, obstacle.body).material));
  }
  return rules;
}

}  // namespace

bool is_aimed_at_by_newtons(const SceneDescription& scene, const std::string& name) {
  const auto is_in_newtons = []<class Kind>(const Kind& effect) {
    if constexpr (requires { effect.per_mass; }) return !effect.per_mass;
    return std::is_same_v<Kind, Impulse>;
  };
  return std::ranges::any_of(scene.forces, [&](const ForceDescription& force) {
    return std::visit(is_in_newtons, force.effect) && std::ranges::count(force.objects, name) > 0;
  });
}

// The bodies that particles are stuck to. Particles on one that has vanished are set free.
class ParticleSystem::Hosts {
 public:
  Hosts(ParticleSystem& system, const SubsystemStep& step) : scene_(system.scene_) {
    if (system.description_.on_contact != ParticleContact::kStick) return;
    places_.assign(party_count(system.scene_), kNone);
    for (Particle& particle : system.state_.particles) {
      if (particle.support == kNone) continue;
      std::uint32_t& place = places_[party_index(scene_, particle.support)];
      if (place == kNone) {
        place = obstacles_.size();
        obstacles_.push_back(step.obstacle(particle.support));
      }
      if (!obstacles_[place]) particle.support = kNone;
    }
  }

  const Obstacle& of(const Particle& particle) const {
    return *obstacles_[places_[party_index(scene_, particle.support)]];
  }

 private:
  const SceneDescription& scene_;
  std::vector<std::uint32_t> places_;  // by body
  std::vector<std::optional<Obstacle>> obstacles_;
};

ParticleSystem::ParticleSystem(const SceneDescription& scene, const ParticleSystemDescription& description,
                               const EmitterSetting& setting)
    : scene_(scene),
      description_(description),
      emitter_(scene, description, setting),
      turbulence_(own_eddies(scene, description), description.seed) {
  emitter_.emit_at_start(state_.progress, state_.particles);
}

ShotParticles ParticleSystem::describe() const {
  ShotParticles item{description_.name, description_.heat ? ParticleKind::kFire : ParticleKind::kPlain,
                     description_.material};
  item.debris_shapes = description_.debris.shapes;
  if (item.is_debris()) item.debris_seed = static_cast<std::uint32_t>(description_.seed);
  return item;
}

void ParticleSystem::report(SubsystemLog& log, const std::string& kind, const std::string& what) const {
  log.warnings.push_back({kind, description_.name, "particles of \"" + description_.name + "\" " + what});
}

void ParticleSystem::emit(const SubsystemStep& step, SubsystemLog& log) {
  if (step.index == 0 && !description_.mass && is_aimed_at_by_newtons(scene_, description_.name))
    report(log, "massless_particles", "have no mass, so a force in newtons cannot move them; give them one");
  if (!emitter_.emit(step, state_.progress, state_.particles)) {
    report(log, "too_many_particles",
           "were left unborn, since " + std::to_string(kMostParticles) + " are alive; lower their count or lifetime");
  }
}

// A gas fills what bodies leave of its shape. Moved to their surfaces, the puffs within them would be a dense shell.
void ParticleSystem::bear_outside_bodies(std::span<Particle> newborn, const SubsystemStep& step) {
  constexpr int kMostAttempts = 8;
  std::vector<Particle*> doubtful;
  for (Particle& puff : newborn) doubtful.push_back(&puff);
  for (int attempt = 0; attempt < kMostAttempts && !doubtful.empty(); ++attempt) {
    Aabb box;
    for (const Particle* puff : doubtful) box = merged(box, puff->position);
    const ParticleCollision collision(obstacles_near(step, box), step.dt);
    std::erase_if(doubtful, [&](const Particle* puff) {
      return collision.freed_start(path_of(*puff, {puff->position}, 0, step), description_.emitter.carrier) ==
             puff->position;
    });
    for (Particle* puff : doubtful) *puff = emitter_.reborn(step, *puff, attempt);
  }
}

void ParticleSystem::take_in_puffs(const SubsystemStep& step) {
  const auto is_older = [&](const Particle& puff) { return !is_newborn(puff, step); };
  const std::span<Particle> newborn(std::find_if(state_.particles.rbegin(), state_.particles.rend(), is_older).base(),
                                    state_.particles.end());
  if (description_.emitter.source == ParticleSource::kVolume) bear_outside_bodies(newborn, step);
  throws_.clear();
  for (const Particle& puff : newborn) throws_.emplace_back(puff.id, puff.velocity);
}

void ParticleSystem::step(const SubsystemStep& step, SubsystemLog& log) {
  state_.time = step.start + step.dt;
  emit(step, log);
  if (description_.is_gas) take_in_puffs(step);
  if (state_.particles.empty()) return;
  if (const std::optional<Aabb> reach = integrate(step)) {
    resolve_contacts(step, *reach, log);
  } else {
    log.not_finite = description_.name;
  }
}

// Returns bounds for all the free flights, unless one is not finite.
std::optional<Aabb> ParticleSystem::integrate(const SubsystemStep& step) {
  std::vector<Particle>& particles = state_.particles;
  const ParticleIntegrator integrator(scene_, description_, turbulence_, step);
  const Hosts hosts(*this, step);
  struct Tally {
    Aabb box;
    double longest = 0;  // squared
    double sum = 0;      // of squares, which is finite if they all are
  };
  std::vector<Tally> tallies(chunk_count(particles.size(), kParticleChunk));
  flights_.resize(particles.size());
  parallel_chunks(particles.size(), kParticleChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    Tally tally;
    for (std::size_t i = begin; i < end; ++i) {
      Particle& particle = particles[i];
      if (is_stuck(particle)) {
        flights_[i] = ride(hosts.of(particle), particle.anchor, step.dt);
        continue;
      }
      const ParticleFlight& flight = flights_[i] = integrator.integrate(particle);
      particle.draught = flight.draught;
      const double squared = length_squared(flight.position - particle.position);
      tally.box = merged(tally.box, particle.position);
      tally.longest = std::max(tally.longest, squared);
      tally.sum += squared + length_squared(flight.velocity);
    }
    tallies[chunk] = tally;
  });
  Tally all;
  for (const auto& [box, longest, sum] : tallies)
    all = {merged(all.box, box), std::max(all.longest, longest), all.sum + sum};
  if (!std::isfinite(all.sum)) return std::nullopt;
  return grown(all.box, 2 * std::sqrt(all.longest) + description_.width.high);
}

bool ParticleSystem::is_gone(const Particle& particle, double instant) const {
  return particle.dies <= state_.time + instant ||
         (scene_.kill_bounds && !contains(*scene_.kill_bounds, particle.position));
}

void ParticleSystem::resolve_contacts(const SubsystemStep& step, const Aabb& reach, SubsystemLog& log) {
  std::vector<Particle>& particles = state_.particles;
  const ParticleCollision collision(obstacles_near(step, reach), step.dt);
  const ResponseRules rules = rules_of(scene_, description_, collision.obstacles(), step.dt);
  const double instant = kParticleInstant * step.dt;

  const auto collide = [&](Particle& particle, ParticleFlight& flight) {
    ParticlePath path = path_of(particle, flight, contact_radius(description_, particle), step);
    if (path.begun > 1 - kParticleInstant) return kNone;  // its first step is the next
    if (is_newborn(particle, step)) {
      const Vec3 shift = collision.freed_start(path, description_.emitter.carrier) - path.from;
      path.from += shift;
      path.to += shift;
      flight.position = path.to;
    }
    const std::optional<ContactPlane> first = collision.may_hit(path) ? collision.first(path, {}) : std::nullopt;
    if (!first) return particle.support = kNone;
    if (description_.on_contact == ParticleContact::kBounce)
      return respond_to_contacts(collision, rules, path, *first, particle, flight);
    const Obstacle& obstacle = collision.obstacles()[first->obstacle];
    particle.support = obstacle.body;
    particle.anchor = first->anchor;
    flight = ride(obstacle, particle.anchor, step.dt);
    if (description_.on_contact == ParticleContact::kVanish) particle.dies = step.start;
    return kNone;
  };

  struct Tally {
    BodyId crusher = kNone;
    bool any_gone = false;
  };
  std::vector<Tally> tallies(chunk_count(particles.size(), kParticleChunk));
  parallel_chunks(particles.size(), kParticleChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    Tally tally;
    for (std::size_t i = begin; i < end; ++i) {
      Particle& particle = particles[i];
      ParticleFlight flight = flights_[i];
      const BodyId crusher = is_stuck(particle) ? kNone : collide(particle, flight);
      if (crusher != kNone && description_.emitter.source == ParticleSource::kLiquid) {
        particle.dies = step.start;  // a bubble bursts
      } else {
        tally.crusher = std::min(tally.crusher, crusher);
      }
      if (description_.is_gas && step.draught != nullptr && particle.support != kNone)
        particle.draught = draught_after_contact(flights_[i], flight.velocity - flights_[i].velocity);
      particle.position = flight.position;
      particle.velocity = flight.velocity;
      tally.any_gone = tally.any_gone || is_gone(particle, instant);
    }
    tallies[chunk] = tally;
  });
  if (std::ranges::any_of(tallies, &Tally::any_gone))
    std::erase_if(particles, [&](const Particle& particle) { return is_gone(particle, instant); });
  if (!description_.debris.shapes.empty()) tumble(collision.obstacles(), step);
  // A gas that is shut in has only to be squeezed, so there is nothing to tell of.
  const BodyId crusher = std::ranges::min(tallies, {}, &Tally::crusher).crusher;
  if (crusher != kNone && !description_.is_gas) {
    report(log, "particles_crushed",
           "have no room beside \"" + party_of(scene_, crusher).name + "\", and may end up inside it");
  }
}

// In flight a particle turns at its own rate. On a body it turns no faster than a ball that rolls, and so stops with
// it.
void ParticleSystem::tumble(std::span<const Obstacle> obstacles, const SubsystemStep& step) {
  std::vector<const Obstacle*> by_body(party_count(scene_));
  for (const Obstacle& obstacle : obstacles) by_body[party_index(scene_, obstacle.body)] = &obstacle;
  parallel_for(state_.particles.size(), kParticleChunk, [&](std::size_t i) {
    Particle& particle = state_.particles[i];
    if (is_stuck(particle)) return;
    double rate =
        ParticleDraws(description_.seed, particle.id, ParticleDraws::kForDebris).within(description_.debris.spin);
    if (const Obstacle* ground = particle.support != kNone ? by_body[party_index(scene_, particle.support)] : nullptr) {
      const Vec3 carried = carried_velocity(*ground, to_local(ground->to, particle.position), step.dt);
      rate = std::min(rate, length(particle.velocity - carried - ground->surface_velocity) / (particle.width / 2));
    }
    particle.turn += rate * std::clamp(state_.time - particle.born, 0.0, step.dt);
  });
}

// A body that strikes a particle may send it further than it would have flown, and into another.
std::vector<Obstacle> ParticleSystem::obstacles_near(const SubsystemStep& step, const Aabb& reach) const {
  const auto find = [&](const Aabb& box) {
    std::vector<Obstacle> found = step.obstacles_in(box);
    std::erase_if(
        found, [&](const Obstacle& obstacle) { return !groups_meet(party_of(scene_, obstacle.body), description_); });
    return found;
  };
  if (reach.low.x > reach.high.x) return {};  // all are stuck
  std::vector<Obstacle> obstacles = find(reach);
  double farthest = 0;
  for (const Obstacle& obstacle : obstacles) farthest = std::max(farthest, farthest_move(obstacle, reach, step.dt));
  return farthest > 0 ? find(grown(reach, (2 + kMostWedgeGain) * farthest)) : obstacles;
}

ParticleSample ParticleSystem::sample() const {
  const std::size_t count = state_.particles.size();
  ParticleSample sample;
  sample.ids.resize(count);
  sample.positions.resize(count);
  sample.velocities.resize(count);
  sample.widths.resize(count);
  sample.ages.resize(count);
  sample.temperatures.resize(description_.heat ? count : 0);
  sample.turns.resize(description_.debris.shapes.empty() ? 0 : count);
  parallel_for(count, 16 * kParticleChunk, [&](std::size_t i) {
    const Particle& particle = state_.particles[i];
    const double age = std::max(0.0, state_.time - particle.born);
    sample.ids[i] = particle.id;
    sample.positions[i] = particle.position;
    sample.velocities[i] = particle.velocity;
    sample.widths[i] = width_at(description_, particle, state_.time);
    sample.ages[i] = age > 0 ? age / (particle.dies - particle.born) : 0;
    if (!sample.turns.empty()) sample.turns[i] = particle.turn;
    if (description_.heat)
      sample.temperatures[i] = kAirTemperature + heat_at(particle, *description_.heat, state_.time);
  });
  return sample;
}

bool ParticleSystem::restore(ParticleState state) {
  const auto is_held_soundly = [&](const Particle& particle) {
    if (particle.support == kNone) return true;
    const bool is_on_body = particle.support < kFirstSurface;
    if (party_index(scene_, particle.support) >= (is_on_body ? scene_.bodies.size() : party_count(scene_)))
      return false;
    if (particle.anchor.triangle == kNone) return true;
    if (!is_on_body)
      return particle.anchor.triangle < surface_of(scene_.deformables->items[particle.support - kFirstSurface]).size();
    std::size_t triangles = 0;
    for (const Part& part : scene_.shapes[scene_.bodies[particle.support].shape].parts) {
      if (const Mesh* mesh = std::get_if<Mesh>(&part.primitive)) triangles += mesh->mesh->triangles.size();
    }
    return particle.anchor.triangle < triangles;
  };
  if (!std::ranges::all_of(state.particles, is_held_soundly)) return false;
  state_ = std::move(state);
  return true;
}

}  // namespace kiln
