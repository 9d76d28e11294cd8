#include "core/particles/emitter.h"

#include "core/particles/obstacle_motion.h"
#include "core/scene/liquids.h"

namespace kiln {
namespace {

// The point of an impact may lie inside the fixed body by this fraction of the size of the other. Chosen to exceed the
// usual overlap of a contact.
constexpr double kImpactDepth = 0.01;

// The mirror image of a vector that points behind a surface.
Vec3 kept_in_front(const Vec3& vector, const Vec3& normal) {
  return vector - normal * (2 * std::min(0.0, dot(vector, normal)));
}

std::uint64_t that_fit(std::uint64_t count, const std::vector<Particle>& particles) {
  return std::min<std::uint64_t>(count, kMostParticles - std::min(kMostParticles, particles.size()));
}

}  // namespace

ParticleEmitter::ParticleEmitter(const SceneDescription& scene, const ParticleSystemDescription& system,
                                 const EmitterSetting& setting)
    : scene_(scene),
      system_(system),
      emitter_(system.emitter),
      eddies_(system.turbulence, system.seed),
      pose_(inverse(setting.carrier_frame) * emitter_.pose) {
  if (emitter_.source == ParticleSource::kVolume) volume_.emplace(scene.shapes[emitter_.shape], setting.holds);
  if (emitter_.source == ParticleSource::kSurface) surface_.emplace(scene.shapes[emitter_.shape]);
}

void ParticleEmitter::emit_at_start(EmitterProgress& progress, std::vector<Particle>& particles) {
  constexpr double kMoment = 1e-6;  // s
  if (emitter_.carrier == kNone && !is_event(emitter_.source) && emitter_.source != ParticleSource::kLiquid)
    emit_on_schedule({.start = -kMoment, .dt = kMoment}, progress, particles);
}

bool ParticleEmitter::emit(const SubsystemStep& step, EmitterProgress& progress, std::vector<Particle>& particles) {
  if (emitter_.source == ParticleSource::kLiquid) return emit_at_churns(step, progress, particles);
  return is_event(emitter_.source) ? emit_at_events(step, progress, particles)
                                   : emit_on_schedule(step, progress, particles);
}

// Birth k of the stream is at start + (k + 1/2) / rate. Births that an absent carrier misses still use up their ids.
bool ParticleEmitter::emit_on_schedule(const SubsystemStep& step, EmitterProgress& progress,
                                       std::vector<Particle>& particles) {
  const double until = step.start + step.dt * (1 + kParticleInstant);
  if (until < emitter_.start) return true;
  const std::uint64_t burst = std::exchange(progress.has_burst, true) ? 0 : emitter_.count;
  const double due = std::floor((std::min(until, emitter_.end) - emitter_.start) * emitter_.rate + 0.5);
  const std::uint64_t streamed = std::exchange(progress.streamed, static_cast<std::uint64_t>(due));
  const std::uint64_t count = burst + (progress.streamed - streamed);
  const std::uint64_t first_id = std::exchange(progress.next_id, progress.next_id + count);
  if (count == 0) return true;
  const std::optional<Obstacle> carrier = emitter_.carrier != kNone ? step.obstacle(emitter_.carrier) : std::nullopt;
  if (emitter_.carrier != kNone && !carrier) return true;

  if (surface_) surface_->set_step(step.start, step.dt);
  const std::uint64_t fitting = that_fit(count, particles);
  if (particles.empty()) particles.reserve(fitting);
  for (std::uint64_t i = 0; i < fitting; ++i) {
    const double delay = i < burst ? 0 : (static_cast<double>(streamed + (i - burst)) + 0.5) / emitter_.rate;
    const double time = emitter_.start + delay;
    ParticleDraws draws(system_.seed, first_id + i, ParticleDraws::kAtBirth);
    const Origin origin = draw_origin(step, carrier, time, draws);
    particles.push_back(make(first_id + i, time, origin, draws));
  }
  return fitting == count;
}

Particle ParticleEmitter::reborn(const SubsystemStep& step, const Particle& particle, int attempt) const {
  const std::optional<Obstacle> carrier = emitter_.carrier != kNone ? step.obstacle(emitter_.carrier) : std::nullopt;
  if (emitter_.carrier != kNone && !carrier) return particle;  // it has just vanished
  ParticleDraws draws(system_.seed, particle.id, ParticleDraws::kAtRebirth - attempt);
  const Origin origin = draw_origin(step, carrier, particle.born, draws);
  return make(particle.id, particle.born, origin, draws);
}

ParticleEmitter::Origin ParticleEmitter::draw_origin(const SubsystemStep& step, const std::optional<Obstacle>& carrier,
                                                     double time, ParticleDraws& draws) const {
  SurfacePoint own;
  if (volume_) own.position = volume_->draw(draws);
  if (surface_) own = surface_->draw(draws, time);
  const double share = (time - step.start) / step.dt;
  const Pose pose = carrier ? pose_during(*carrier, share) * pose_ : pose_;
  Origin origin{to_parent(pose, own.position), rotate(pose.rotation, own.velocity), pose.rotation,
                rotate(pose.rotation, own.normal)};
  if (carrier) {
    const ParticleFlight carried = carried_at(*carrier, to_parent(pose_, own.position), share, step.dt);
    origin.position = carried.position;
    origin.velocity += carried.velocity;
  }
  return origin;
}

bool ParticleEmitter::emit_at_events(const SubsystemStep& step, EmitterProgress& progress,
                                     std::vector<Particle>& particles) const {
  bool all_fit = true;
  for (const Event& event : step.events) {
    if (!counts(event)) continue;
    const Origin origin = origin_of(event, step);
    const double time = std::clamp(event.time, step.start, step.start + step.dt);
    const std::uint64_t fitting = that_fit(emitter_.count, particles);
    all_fit = all_fit && fitting == emitter_.count;
    for (std::uint64_t i = 0; i < fitting; ++i) {
      ParticleDraws draws(system_.seed, progress.next_id, ParticleDraws::kAtBirth);
      particles.push_back(make(progress.next_id++, time, origin, draws));
    }
  }
  return all_fit;
}

// After Ihmsen and others 2012, "Unified spray, foam and air bubbles for particle-based fluids". Whether a particle is
// spray, foam or a bubble depends only on where it is.
bool ParticleEmitter::emit_at_churns(const SubsystemStep& step, EmitterProgress& progress,
                                     std::vector<Particle>& particles) const {
  if (step.current == nullptr || step.start < emitter_.start || step.start >= emitter_.end) return true;
  const LiquidScene& liquids = *scene_.liquids;
  ParticleDraws chances(system_.seed, step.index, ParticleDraws::kForChurns);
  for (std::size_t liquid = 0; liquid < liquids.liquids.size(); ++liquid) {
    if (!groups_meet(system_, liquids.liquids[liquid])) continue;
    for (const Churn& churn : step.current->liquids[liquid].churns) {
      const auto count = static_cast<std::uint64_t>(emitter_.rate * step.dt * churn.strength + chances.unit());
      if (that_fit(count, particles) < count) return false;
      for (std::uint64_t i = 0; i < count; ++i) {
        // No wall is much nearer to a liquid's particle than this.
        ParticleDraws draws(system_.seed, progress.next_id, ParticleDraws::kAtBirth);
        const Vec3 place = churn.position + draws.direction() * (0.3 * liquids.spacing);
        particles.push_back(make(progress.next_id++, step.start, {place, churn.velocity}, draws));
      }
    }
  }
  return true;
}

bool ParticleEmitter::counts(const Event& event) const {
  const bool is_of_kind = emitter_.source == ParticleSource::kBreaks
                              ? event.kind == EventKind::kBreak
                              : event.kind == EventKind::kImpact && event.speed >= emitter_.least_speed;
  if (!is_of_kind || event.time < emitter_.start || event.time >= emitter_.end) return false;
  return !emitter_.bodies || std::ranges::binary_search(*emitter_.bodies, event.a) ||
         std::ranges::binary_search(*emitter_.bodies, event.b);
}

// What a body raises from a fixed one starts on the body's side of it, which matters if that is a thin sheet.
ParticleEmitter::Origin ParticleEmitter::origin_of(const Event& event, const SubsystemStep& step) const {
  const std::optional<Obstacle> a = step.obstacle(event.a);
  const std::optional<Obstacle> b = event.b != kNone ? step.obstacle(event.b) : std::nullopt;
  const auto velocity_of = [&](const std::optional<Obstacle>& body) {
    return body ? carried_velocity(*body, to_local(body->to, event.point), step.dt) : Vec3{};
  };
  Origin origin{event.point, (velocity_of(a) + velocity_of(b)) / 2, pose_.rotation};
  if (event.kind != EventKind::kImpact || !a || !b) return origin;
  const bool are_replayed = a->mass == 0 && b->mass == 0;
  const auto is_loose = [&](const Obstacle& body) { return are_replayed ? body.from != body.to : body.mass > 0; };
  if (is_loose(*a) != is_loose(*b)) {
    origin.normal = is_loose(*b) ? event.normal : -event.normal;
    origin.position += origin.normal * (kImpactDepth * (is_loose(*b) ? b : a)->collider->size);
  }
  return origin;
}

// The heat of a Gaussian source is Gaussian too, and twice as wide, so a flame is hottest in its middle and comes to a
// point. A burning shape has no middle: it is hottest where the eddies are calm, which parts it into tongues.
double ParticleEmitter::share_of_heat(const Particle& particle, Vec3 deviations) const {
  if ((volume_ || surface_) && emitter_.spread == Vec3{} && system_.turbulence.speed > 0)
    deviations = eddies_.velocity(particle.position, particle.born) * (std::sqrt(3.0) / system_.turbulence.speed);
  return math::exp(-length_squared(deviations) / 8);
}

Particle ParticleEmitter::make(std::uint64_t id, double time, const Origin& origin, ParticleDraws& draws) const {
  Particle particle{.id = id, .born = time};
  particle.dies = time + draws.within(system_.lifetime);
  particle.width = draws.within(system_.width);
  const double speed = draws.within(emitter_.speed);
  const Vec3 deviations = emitter_.spread != Vec3{} ? draws.gaussian() : Vec3{};
  const Vec3 offset = kept_in_front(rotate(origin.rotation, times(emitter_.spread, deviations)), origin.normal);
  particle.position = origin.position + offset + origin.normal * contact_radius(system_, particle);
  particle.velocity = origin.velocity * emitter_.inherited + rotate(origin.rotation, emitter_.velocity);
  if (speed != 0)
    particle.velocity += (surface_ ? origin.normal : kept_in_front(draws.direction(), origin.normal)) * speed;
  if (system_.heat) particle.heat = (system_.heat->temperature - kAirTemperature) * share_of_heat(particle, deviations);
  return particle;
}

}  // namespace kiln
