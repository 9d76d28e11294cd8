#include "core/coupling/coupler.h"

#include "core/base/error.h"
#include "core/coupling/body_constraints.h"
#include "core/coupling/make_subsystems.h"
#include "core/geometry/mass_properties.h"
#include "core/subsystem/blend.h"
#include "core/subsystem/steady_part.h"

namespace kiln {
namespace {

// A sleeping body wakes when its coupling force changes by this fraction of its weight. Chosen as a trade between
// missing a light load and waking on the subsystem's noise.
constexpr double kWakingChange = 2e-3;

// A body had an impact in a step if it was accelerated by over this many times gravity, apart from the subsystems.
// Chosen to be well above what resting and sliding contacts give.
constexpr double kImpactAcceleration = 10;

// A blow on a light body that its contacts or joints hold is thousands of times its weight, which its own step could
// not follow. So the force that it assumes grows by at most this factor in a step, and only a lasting load gets there.
constexpr double kLoadGrowth = 1.25;

PointForces forces_during(const Model& model, double start, double dt) {
  std::vector<ActingField> acting;
  for (const Field& field : model.free_motion.fields()) {
    const ForceDescription& force = field.description();
    const double from = start - model.instant();
    if (!(is_impulsive(force) ? from <= force.start && force.start < from + dt : field.acts_at(start + dt / 2)))
      continue;
    acting.push_back({&field});
    if (const BodyId carrier = field.carrier(); carrier != kNone) {
      const auto pose_at = [&](double time) {
        return keyed_motion(model.scene.bodies[carrier], model.inertias[carrier], time, Side::kAfter).pose;
      };
      acting.back().carried = pose_at(start + dt / 2) * inverse(pose_at(0));
    }
  }
  return {std::move(acting), model.scene.gravity, up_vector(model.scene.up), start, dt};
}

// Twice the kinetic energy, if both are the body's velocity.
double inertial_dot(const BodyInertia& inertia, const Quat& rotation, const Twist& a, const Twist& b) {
  return inertia.mass * dot(a.linear, b.linear) +
         dot(times(inertia.moments, unrotate(rotation, a.angular)), unrotate(rotation, b.angular));
}

// The projection of `part` on `whole`, as a fraction of `whole` from 0 to 1.
double share_along(const Vec3& part, const Vec3& whole) {
  const double size = length_squared(whole);
  return size > 0 ? std::clamp(dot(part, whole) / size, 0.0, 1.0) : 0;
}

}  // namespace

Coupler::Coupler(Model& model, const StoredState& start) : model_(model), meetings_(model.scene) {
  for (std::unique_ptr<Subsystem>& subsystem : make_subsystems(model.scene, start)) {
    meetings_.add(*subsystem);
    members_.push_back({std::move(subsystem)});
  }
  if (!model.scene.liquids) return;
  volumes_.resize(model.scene.shapes.size());
  for (const BodyDescription& body : model.scene.bodies) {
    if (body.type == BodyType::kDynamic && volumes_[body.shape] == 0)
      volumes_[body.shape] = mass_properties(model.scene.shapes[body.shape]).volume;
  }
}

void Coupler::describe(Shot& shot) const {
  for (const Member& member : members_) member.subsystem->describe(shot);
}

std::vector<const Subsystem*> Coupler::members() const {
  std::vector<const Subsystem*> subsystems(members_.size());
  std::ranges::transform(members_, subsystems.begin(), [](const Member& member) { return member.subsystem.get(); });
  return subsystems;
}

void Coupler::before_step(const State& state, std::int64_t index, bool kept) {
  if (empty()) return;
  start_ = state.time;
  pushed_.clear();
  start_motions_.resize(state.bodies.size());
  start_roles_.resize(state.bodies.size());
  for (BodyId id = 0; id < state.bodies.size(); ++id) {
    start_motions_[id] = state.bodies[id].motion;
    start_roles_[id] = state.bodies[id].role;
  }
  for (Member& member : members_) {
    member.kept[index % 2] = {};
    if (kept) {
      member.subsystem->make_room();
      member.kept[index % 2] = member.subsystem->sample();
    }
    for (const auto& [body, coupling_force] : member.coupling_forces) pass_coupling_forces(state, body);
  }
}

void Coupler::withhold_forces() {
  for (const Member& member : members_) {
    for (const auto& [body, coupling_force] : member.coupling_forces)
      model_.free_motion.set_coupling_force(body, {}, {});
  }
}

void Coupler::pass_coupling_forces(const State& state, BodyId body) {
  Twist sum;
  for (const Member& member : members_) {
    if (const auto found = member.coupling_forces.find(body); found != member.coupling_forces.end())
      sum = sum + found->second.assumed;
  }
  const BodyInertia& inertia = model_.inertias[body];
  const Quat& rotation = state.bodies[body].motion.pose.rotation;
  model_.free_motion.set_coupling_force(body, sum.linear * inertia.mass,
                                        rotate(rotation, times(inertia.moments, unrotate(rotation, sum.angular))));
}

std::optional<Obstacle> Coupler::obstacle(const State& state, const Member& member, BodyId body) const {
  const BodyState& own = state.bodies[body];
  if (own.role == Role::kAbsent) return std::nullopt;
  const Placement& placement = state.placements[body];
  const BodyDescription& description = model_.scene.bodies[body];
  const BodyInertia& inertia = model_.inertias[body];
  Obstacle obstacle{body, placement.collider, start_motions_[body].pose, own.motion.pose, placement.surface_velocity};
  Twist first = start_motions_[body].velocity, last = own.motion.velocity;
  if (own.role == Role::kKeyed || start_roles_[body] == Role::kKeyed) {
    const Motion motion = keyed_motion(description, inertia, start_, Side::kAfter);
    obstacle.from = motion.pose;
    first = motion.velocity;
  }
  if (own.role == Role::kKeyed) {
    const Motion motion = keyed_motion(description, inertia, state.time, Side::kAfter);
    obstacle.to = motion.pose;
    last = motion.velocity;
  }
  const Twist mean = obstacle.own_move() * (1 / model_.step);
  obstacle.curving = steady_part(mean - first, last - mean) * (2 / model_.step);
  obstacle.moves = obstacle.from != obstacle.to || obstacle.surface_velocity != Vec3{} ||
                   deforms_during(model_.scene.shapes[description.shape], start_, state.time) ||
                   start_roles_[body] == Role::kAbsent;
  if (own.role != Role::kAwake && own.role != Role::kAsleep) return obstacle;
  obstacle.mass = inertia.mass;
  obstacle.moments = inertia.moments;
  if (!volumes_.empty()) obstacle.volume = volumes_[description.shape];
  obstacle.asleep = own.role == Role::kAsleep;
  if (const auto found = member.coupling_forces.find(body); found != member.coupling_forces.end())
    obstacle.assumed = found->second.assumed;
  return obstacle;
}

std::vector<Obstacle> Coupler::obstacles_in(const State& state, const Member& member, const Aabb& box) const {
  std::vector<Obstacle> obstacles;
  for (BodyId id = 0; id < state.bodies.size(); ++id) {
    if (!is_tangible(model_.scene.bodies[id])) continue;
    if (model_.bodies[id].collider->planes.empty() && !overlaps(state.broad_phase.box_of(id), box)) continue;
    if (const std::optional<Obstacle> found = obstacle(state, member, id)) obstacles.push_back(*found);
  }
  return obstacles;
}

// Its own contacts may already have stopped a body that a subsystem then pushes back, as when a ball lands on a cloth
// on the floor. So a push adds no more speed along itself than the body's whole move in the step implies.
Twist Coupler::limit_gain(const BodyState& body, BodyId id, const Twist& assumed, Twist gained, double dt) const {
  const Motion &start = start_motions_[id], &motion = body.motion;
  const Vec3 expected_change = (model_.scene.gravity + assumed.linear) * dt;
  const Twist implied{(motion.pose.position - start.pose.position) / dt + expected_change / 2,
                      to_rotation_vector(motion.pose.rotation * conjugate(start.pose.rotation)) / dt};
  const Vec3 change = motion.velocity.linear - start.velocity.linear;
  const double impact_speed = std::min(length(change), length(change - expected_change));
  if (impact_speed > kImpactAcceleration * model_.typical_acceleration * dt && gained != Twist{}) {
    const auto along = [&](const Twist& part) {
      return inertial_dot(model_.inertias[id], motion.pose.rotation, part, gained);
    };
    return gained * std::clamp(along(implied - motion.velocity) / along(gained), 0.0, 1.0);
  }
  if (body.support != Twist{}) gained.linear *= share_along(implied.linear - motion.velocity.linear, gained.linear);
  return gained;
}

// Corrects a body's step for the part of the coupling force that the step did not assume. A body's velocity is its last
// move over dt, plus half a step of the acceleration that it is assumed to have.
void Coupler::react(State& state, const Reaction& reaction, CouplingForce& coupling_force) const {
  const auto& [id, acceleration, constraint_response, lag, last_substep] = reaction;
  const double dt = state.time - start_;
  BodyState& body = state.bodies[id];
  const Twist push = acceleration - coupling_force.assumed, change = push + constraint_response;
  Twist steady = steady_part(acceleration, coupling_force.last);
  if (constraint_response != Twist{}) {
    const double size = surface_speed(model_, id, steady);
    const double most =
        kLoadGrowth * surface_speed(model_, id, coupling_force.assumed) + 2 * model_.typical_acceleration;
    if (size > most) steady = steady * (most / size);
  }
  coupling_force.last = acceleration;
  if (body.role != Role::kAwake) return;

  const Quat unpushed = body.motion.pose.rotation;
  displace(body.motion.pose, change * (dt * dt));
  Twist lasting = steady - coupling_force.assumed;
  if (constraint_response != Twist{}) {
    lasting.linear *= share_along(change.linear, push.linear);
    lasting.angular *= share_along(change.angular, push.angular);
  }
  const Twist gained =
      limit_gain(body, id, coupling_force.assumed, change * dt, dt) + lasting * (dt * last_substep * model_.lead);
  if (lag != Twist{}) displace(body.motion.pose, lag);
  // The turn keeps its angular momentum.
  const Twist velocity =
      after_turn(body.motion.velocity + gained, model_.inertias[id].moments, unpushed, body.motion.pose.rotation);
  body.expected = body.expected + (velocity - body.motion.velocity);
  body.motion.velocity = velocity;
  coupling_force.assumed = steady;
}

void Coupler::take_reactions(State& state, Member& member, std::span<const Reaction> reactions, StepLog& log) {
  std::map<BodyId, Reaction> felt;
  for (const auto& [body, coupling_force] : member.coupling_forces) felt[body] = {body};
  for (const Reaction& reaction : reactions) {
    if (reaction.acceleration != Twist{} || reaction.constraint_response != Twist{}) felt[reaction.body] = reaction;
  }
  for (const auto& [body, reaction] : felt) {
    pushed_.push_back(body);
    CouplingForce& coupling_force = member.coupling_forces[body];
    const auto is_large = [&, id = body](const Twist& change) {
      return surface_speed(model_, id, change) > kWakingChange * model_.typical_acceleration;
    };
    const Twist push = reaction.acceleration - coupling_force.assumed;
    if (state.bodies[body].role == Role::kAsleep && (is_large(push) || is_large(push + reaction.constraint_response))) {
      wake(state, body, log);
      std::ranges::sort(state.awake);
      state.bodies[body].stillness = {};
    }
    react(state, reaction, coupling_force);
    if (coupling_force.assumed != Twist{} || coupling_force.last != Twist{}) continue;
    member.coupling_forces.erase(body);
    pass_coupling_forces(state, body);
  }
}

void Coupler::after_step(State& state, std::int64_t index, StepLog& log, Monitor& monitor) {
  if (empty()) return;
  const std::vector<Event> events = log.events;
  SubsystemStep step{index, start_, model_.step, forces_during(model_, start_, model_.step), events};
  step.constraints_on = [&](BodyId body) { return constraints_on(model_, state, step, body); };
  for (Member& member : members_) {
    for (auto& [body, force] : member.coupling_forces) {
      for (Twist* part : {&force.assumed, &force.last}) {
        *part = after_turn(*part, model_.inertias[body].moments, start_motions_[body].pose.rotation,
                           state.bodies[body].motion.pose.rotation);
      }
    }
    step.obstacle = [&](BodyId body) { return obstacle(state, member, body); };
    step.obstacles_in = [&](const Aabb& box) { return obstacles_in(state, member, box); };
    meetings_.prepare(*member.subsystem, step);
    SubsystemLog own;
    member.subsystem->step(step, own);
    if (!own.not_finite.empty()) {
      throw RunError("the motion of \"" + own.not_finite + "\" stopped being finite in frame " +
                     std::to_string(static_cast<std::int64_t>(monitor.frame_at(state.time))) +
                     "; look for an extreme force, speed or stiffness");
    }
    for (const SubsystemWarning& warning : own.warnings)
      monitor.warn_of_object(warning.kind, state.time, warning.object, warning.body, warning.message);
    take_reactions(state, member, own.reactions, log);
    log.events.insert(log.events.end(), own.events.begin(), own.events.end());
    log.residual.raise({own.residual * model_.accuracy.tolerance});
  }
}

Frame Coupler::points_now() const {
  Frame frame;
  for (const Member& member : members_) {
    SubsystemSample sample = member.subsystem->sample();
    std::ranges::move(sample.deformables, std::back_inserter(frame.deformables));
    std::ranges::move(sample.particles, std::back_inserter(frame.particles));
  }
  return frame;
}

FrameMetrics Coupler::add_to_frame(std::int64_t index, double share, Frame& frame) const {
  const double joules = square(metres_in(model_.scene.unit));
  frame.deformables.clear();
  frame.particles.clear();
  FrameMetrics metrics;
  for (const Member& member : members_) {
    member.subsystem->make_room();
    const SubsystemSample& before = member.kept[index % 2];
    SubsystemSample sample = share > 0 ? blend(before, member.kept[(index + 1) % 2], share, model_.step) : before;
    member.subsystem->complete(sample);
    std::ranges::move(sample.deformables, std::back_inserter(frame.deformables));
    std::ranges::move(sample.particles, std::back_inserter(frame.particles));
    if (sample.air.cell_size > 0) frame.air = std::move(sample.air);
    metrics.kinetic_energy += joules * sample.kinetic_energy;
    metrics.potential_energy += joules * sample.potential_energy;
    metrics.deepest_overlap = std::max(metrics.deepest_overlap, sample.deepest_overlap);
    metrics.awake_bodies += sample.awake;
  }
  return metrics;
}

}  // namespace kiln
