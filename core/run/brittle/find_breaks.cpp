#include "core/run/brittle/find_breaks.h"

#include <set>

#include "core/base/random.h"
#include "core/geometry/tessellate.h"
#include "core/run/brittle/trial.h"
#include "core/scene/find_body.h"
#include "core/scene/particles.h"
#include "core/text/text.h"

namespace kiln {
namespace {

constexpr std::int64_t kStepsBetweenLoads = 8;  // a steady load lasts, so it need not be looked at in each step

// A body that may still break, and what it takes to be worth a trial.
struct Candidate {
  BrittleBody brittle;
  double least_energy = 0;  // that an impact must take
  double least_force = 0;   // of its contacts, added up
};

Candidate candidate_of(const BrittleBody& brittle, const Shape& shape) {
  const TriangleMesh surface = tessellate(shape).mesh;
  const double volume = summed_mass_properties(shape).volume, thickness = 2 * volume / surface_area(surface);
  const double span = length(bounds_of(surface.vertices).size());
  const double strength =
      brittle.material.youngs_modulus * peridynamics::critical_stretch(brittle.material, brittle.spacing);
  // The least break that is shown has about a face of crack for each of its points. The worst load is that in the
  // middle of a beam, whose stress is 3 F L / (2 b t^2), with b t L the volume. Its supports add as much force again,
  // which is left as a margin.
  return {brittle,
          peridynamics::crack_energy(brittle.material, brittle.spacing) * kFewestBrokenPoints * square(brittle.spacing),
          strength * thickness * volume / (1.5 * square(span))};
}

class BreakFinder {
 public:
  BreakFinder(SceneDescription& scene, std::span<const BrittleBody> brittle, const RunOptions& options,
              std::vector<BodyId>& parents);

  EditLog run();

 private:
  void try_impacts();
  void try_loads();
  void shatter(BodyId body, const Shattering& shattering);
  std::string unused_name(std::string name);

  SceneDescription& scene_;
  const RunOptions& options_;
  std::vector<BodyId>& parents_;
  LiveWorld world_;
  std::map<BodyId, Candidate> candidates_;
  std::vector<Twist> before_;                             // by body: its velocity at the start of the step
  std::vector<std::pair<BodyId, Shattering>> shattered_;  // in this step
  std::set<BodyId> involved_;                             // in those
  std::set<std::string> names_;
};

// Particles move no body, unless their air does, so they are left to the bake.
SceneDescription without_particles(SceneDescription scene) {
  if (scene.particles && !(scene.particles->air && scene.particles->air->pushes_bodies)) scene.particles.reset();
  return scene;
}

BreakFinder::BreakFinder(SceneDescription& scene, std::span<const BrittleBody> brittle, const RunOptions& options,
                         std::vector<BodyId>& parents)
    : scene_(scene), options_(options), parents_(parents), world_(without_particles(scene), options, /*records=*/true) {
  for (const BrittleBody& one : brittle) {
    const BodyId body = find_body(scene, one.name);
    candidates_[body] = candidate_of(one, scene.shapes[scene.bodies[body].shape]);
  }
  for (const BodyDescription& body : scene.bodies) names_.insert(body.name);
}

// A body that has borne a blow is not tried again for a lesser one.
void BreakFinder::try_impacts() {
  std::map<BodyId, std::vector<Event>> impacts;
  for (const Event& event : world_.events()) {
    if (event.kind != EventKind::kImpact || event.a == kNone || event.b == kNone) continue;
    for (const BodyId body : {event.a, event.b}) {
      if (candidates_.contains(body)) impacts[body].push_back(event);
    }
  }
  for (const auto& [body, own] : impacts) {
    double energy = 0;
    for (const Event& impact : own) energy += impact.impulse / metres_in(scene_.unit) * impact.speed / 2;
    Candidate& candidate = candidates_[body];
    const auto is_taken = [&](const Event& impact) {
      return involved_.contains(impact.a) || involved_.contains(impact.b);
    };
    if (energy <= candidate.least_energy || world_.held(body).role != Role::kAwake ||
        std::ranges::any_of(own, is_taken))
      continue;
    std::optional<Shattering> shattering = try_blow(world_, body, candidate.brittle, own, before_);
    candidate.least_energy = energy;
    if (!shattering) continue;
    const auto is_involved = [&](const auto& impulse) { return involved_.contains(impulse.first); };
    if (std::ranges::any_of(shattering->impulses, is_involved)) continue;
    involved_.insert(body);
    for (const auto& [other, impulse] : shattering->impulses) involved_.insert(other);
    shattered_.emplace_back(body, std::move(*shattering));
  }
}

void BreakFinder::try_loads() {
  const auto is_awake = [&](const auto& entry) { return world_.held(entry.first).role == Role::kAwake; };
  if (std::ranges::none_of(candidates_, is_awake)) return;
  std::map<BodyId, std::map<BodyId, Vec3>> loads;
  for (const BodyContact& contact : world_.contacts()) {
    if (candidates_.contains(contact.b)) loads[contact.b][contact.a] += contact.force;
    if (candidates_.contains(contact.a)) loads[contact.a][contact.b] -= contact.force;
  }
  for (const auto& [body, forces] : loads) {
    double sum = 0;
    for (const auto& [other, force] : forces) sum += length(force);
    Candidate& candidate = candidates_[body];
    if (sum <= candidate.least_force || involved_.contains(body) || world_.held(body).role != Role::kAwake) continue;
    double utilisation = 0;
    std::optional<Shattering> shattering = try_load(world_, body, candidate.brittle, forces, utilisation);
    // The same load in a worse place may strain it twice as much. One that only crushed a spot must grow by half.
    candidate.least_force = sum * (utilisation >= 1 ? 1.5 : std::clamp(0.5 / utilisation, 1.1, 10.0));
    if (shattering) shattered_.emplace_back(body, std::move(*shattering));
  }
}

std::string BreakFinder::unused_name(std::string name) {
  while (!names_.insert(name).second) name += '_';
  return name;
}

void BreakFinder::shatter(BodyId body, const Shattering& shattering) {
  const BrittleBody brittle = candidates_.extract(body).mapped().brittle;
  const BodyDescription whole = scene_.bodies[body];
  const auto& [solid, colliders, velocities] = shattering.broken;
  const Quat rotation = shattering.rotation;
  const BodyId first = scene_.bodies.size();
  world_.queue({.kind = EditKind::kRemove, .subject = body});
  for (std::size_t i = 0; i < solid.pieces.size(); ++i) {
    const CrackedPiece& piece = solid.pieces[i];
    const MovingMass& moving = shattering.pieces[i];
    const double points = piece.mass.volume / (square(brittle.spacing) * brittle.spacing);
    const bool is_dust = points < kFewestBrokenPoints;
    SceneDescription part{.materials = {scene_.materials[whole.material]}, .shapes = {colliders[i], piece.display}};
    part.bodies.push_back(
        {.name = unused_name(whole.name + (is_dust ? "_dust_" : "_") + padded_index(i, solid.pieces.size())),
         .shape = 0,
         .display = 1,
         .pose = {moving.centre, rotation},
         .velocity = moving.velocity.linear,
         .angular_velocity = moving.velocity.angular,
         .mass = moving.mass,
         .centre_of_mass = Vec3{},
         .inertia = piece.mass.inertia * (moving.mass / piece.mass.volume),
         .vanish_time = whole.vanish_time,
         .groups = whole.groups,
         .collides_with = whole.collides_with});
    world_.add(part, body);
    append_latent_body(part, scene_, body);
    parents_.push_back(body);
    if (points < 4 * kFewestBrokenPoints) continue;
    BrittleBody own = brittle;
    own.seed = scramble(brittle.seed + i);
    candidates_[first + i] = candidate_of(own, piece.display);
  }
  // A striker changes speed in the instant in which the pieces appear, or a frame there would not keep momentum.
  for (const auto& [other, impulse] : shattering.impulses) {
    const LiveWorld::HeldBody held = world_.held(other);
    world_.queue(held.role == Role::kAwake ? Edit{.kind = EditKind::kKick,
                                                  .subject = other,
                                                  .amount = velocity_after(held, impulse) - held.motion.velocity}
                                           : Edit{.kind = EditKind::kImpulse, .subject = other, .amount = impulse});
  }
  for (const CrackFace& crack : solid.cracks) {
    const MovingMass &a = shattering.pieces[crack.a], &b = shattering.pieces[crack.b];
    const Vec3 point = a.centre + rotate(rotation, crack.centre - solid.pieces[crack.a].mass.centre);
    const double impulse =
        length(b.velocity.linear - a.velocity.linear) / (1 / a.mass + 1 / b.mass) * metres_in(scene_.unit);
    world_.queue({.kind = EditKind::kCrack,
                  .subject = first + crack.a,
                  .freedom = first + crack.b,
                  .amount = {normalized_or(rotate(rotation, crack.area), kUnitY), {impulse, 0, 0}},
                  .point = point});
  }
}

EditLog BreakFinder::run() {
  const double step_rate = accuracy_of(scene_.solver, scene_.timing.fps).step_rate;
  const double end = sample_time(scene_.timing, sample_count(scene_.timing) - 1).simulation_time;
  const auto now = [&] { return static_cast<double>(world_.steps()) / step_rate; };
  std::vector<std::pair<BodyId, Twist>> struck;  // the velocities that the next step's edits give
  while (now() < end && !candidates_.empty()) {
    before_.resize(scene_.bodies.size());
    for (BodyId id = 0; id < before_.size(); ++id) before_[id] = world_.held(id).motion.velocity;
    for (const auto& [id, velocity] : struck) before_[id] = velocity;
    world_.step(1, nullptr, [] { return true; });

    shattered_.clear();
    involved_.clear();
    struck.clear();
    try_impacts();
    if (world_.steps() % kStepsBetweenLoads == 0) try_loads();
    for (const auto& [body, shattering] : shattered_) {
      for (const auto& [other, impulse] : shattering.impulses)
        struck.emplace_back(other, velocity_after(world_.held(other), impulse));
    }
    BodyId next_id = scene_.bodies.size();
    for (const auto& [body, shattering] : shattered_) {
      for (const MovingMass& piece : shattering.pieces) struck.emplace_back(next_id++, piece.velocity);
      shatter(body, shattering);
    }
    if (options_.on_progress)
      options_.on_progress({std::min(now(), end), end, static_cast<std::uint32_t>(candidates_.size())});
  }
  world_.step(1, nullptr, [] { return true; });  // which logs the last edits
  return world_.log().value();
}

}  // namespace

EditLog find_breaks(SceneDescription& scene, std::span<const BrittleBody> brittle, const RunOptions& options,
                    std::vector<BodyId>& parents) {
  EditLog log;
  run_with_threads(options.threads, [&] { log = BreakFinder(scene, brittle, options, parents).run(); });
  return log;
}

}  // namespace kiln
