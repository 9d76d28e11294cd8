#include "core/run/brittle/trial.h"

namespace kiln {
namespace {

using peridynamics::Striker;
using peridynamics::Touch;

// In spacings. A blow drives no body deeper than the first before it is over, and the second is as good as touching.
constexpr double kBlowReach = 3, kTouchingGap = 0.02;

bool is_free(const LiveWorld::HeldBody& body) { return body.role == Role::kAwake || body.role == Role::kAsleep; }

MovingMass moving_mass(const LiveWorld::HeldBody& body, const Twist& velocity) {
  const Pose& pose = body.motion.pose;
  return {body.inertia->mass, turned_tensor(diagonal(body.inertia->moments), to_matrix(pose.rotation)), pose.position,
          velocity};
}

// The body's pivot as it moves, in which the solid is at rest.
struct MovingFrame {
  Pose pivot;
  Vec3 centre;  // of mass, in the world
  Twist velocity;

  // At a point in the world.
  Twist relative(const Twist& own, const Vec3& point) const {
    return {unrotate(pivot.rotation, own.linear - velocity.at(point - centre)),
            unrotate(pivot.rotation, own.angular - velocity.angular)};
  }
  Twist absolute(const Twist& own, const Vec3& point) const {
    return {rotate(pivot.rotation, own.linear) + velocity.at(point - centre),
            rotate(pivot.rotation, own.angular) + velocity.angular};
  }
};

MovingFrame frame_of(const LiveWorld::HeldBody& body, const Twist& velocity) {
  return {pivot_pose(*body.inertia, body.motion.pose), body.motion.pose.position, velocity};
}

// The two are known to touch, whatever the lattice makes of it or a bounce has since done.
std::vector<Touch> sure_touches(const Specimen& specimen, const Collider& other, const Pose& pose, double reach,
                                double bounce) {
  std::vector<Touch> touches = specimen.touches(other, pose, reach + bounce);
  if (touches.empty()) return touches;
  const double least = std::ranges::min(touches, {}, &Touch::gap).gap;
  for (Touch& touch : touches) touch.gap -= least;
  std::erase_if(touches, [&](const Touch& touch) { return touch.gap > reach; });
  return touches;
}

// The convex parts of the body's neighbours, in the frame of its pivot.
std::vector<Convex> obstacles_near(LiveWorld& world, BodyId body, const Pose& pivot) {
  std::vector<Convex> obstacles;
  for (const BodyId id : world.neighbours(body)) {
    const LiveWorld::HeldBody other = world.held(id);
    const Pose pose = inverse(pivot) * other.motion.pose;
    for (const std::vector<Convex>* parts : {&other.collider->convexes, &other.collider->planes}) {
      for (Convex part : *parts) {
        part.origin = to_parent(pose, part.origin);
        part.axes = to_matrix(pose.rotation) * part.axes;
        obstacles.push_back(part);
      }
    }
  }
  return obstacles;
}

// They share the whole's mass by volume.
std::vector<MovingMass> moving_pieces(const BrokenBody& broken, const MovingFrame& frame, double mass) {
  double volume = 0;
  for (const CrackedPiece& piece : broken.solid.pieces) volume += piece.mass.volume;
  std::vector<MovingMass> pieces;
  for (std::size_t i = 0; i < broken.velocities.size(); ++i) {
    const MassProperties& own = broken.solid.pieces[i].mass;
    const Vec3 centre = to_parent(frame.pivot, own.centre);
    pieces.push_back({mass * (own.volume / volume),
                      turned_tensor(own.inertia, to_matrix(frame.pivot.rotation)) * (mass / volume), centre,
                      frame.absolute(broken.velocities[i], centre)});
  }
  return pieces;
}

// The velocities with which the bodies met. One that another struck within the step had not yet the speed of its
// impact.
std::map<BodyId, Twist> meeting_velocities(LiveWorld& world, BodyId body, std::span<const Event> impacts,
                                           std::span<const Twist> before) {
  std::map<BodyId, Twist> velocities{{body, before[body]}};
  for (const BodyId other : world.neighbours(body)) velocities[other] = before[other];
  for (const Event& impact : impacts)
    velocities.try_emplace(impact.a == body ? impact.b : impact.a, before[impact.a == body ? impact.b : impact.a]);
  const Event& hardest =
      *std::ranges::max_element(impacts, {}, [](const Event& one) { return one.impulse * one.speed; });
  const auto speed_of = [&](BodyId id) {
    return dot(velocities[id].at(hardest.point - world.held(id).motion.pose.position), hardest.normal);
  };
  const double lack = hardest.speed - (speed_of(hardest.a) - speed_of(hardest.b));
  if (lack > hardest.speed / 2) {
    const BodyId other = hardest.a == body ? hardest.b : hardest.a, late = is_free(world.held(other)) ? other : body;
    velocities[late].linear += hardest.normal * (late == hardest.a ? lack : -lack);
  }
  return velocities;
}

}  // namespace

Twist velocity_after(const LiveWorld::HeldBody& body, const Twist& impulse) {
  const MovingMass own = moving_mass(body, body.motion.velocity);
  return own.velocity + Twist{impulse.linear / own.mass, inverse(own.inertia) * impulse.angular};
}

std::optional<Shattering> try_blow(LiveWorld& world, BodyId body, const BrittleBody& brittle,
                                   std::span<const Event> impacts, std::span<const Twist> before) {
  std::map<BodyId, Twist> velocities = meeting_velocities(world, body, impacts, before);
  const LiveWorld::HeldBody own = world.held(body);
  const MovingFrame frame = frame_of(own, velocities[body]);
  Specimen specimen(world.scene(), world.scene().bodies[body], brittle);
  const double step = 1 / accuracy_of(world.scene().solver, world.scene().timing.fps).step_rate;

  std::vector<Striker> strikers;
  std::vector<BodyId> ids;  // by striker
  for (const auto& [id, velocity] : velocities) {
    if (id == body) continue;
    const LiveWorld::HeldBody other = world.held(id);
    const Pose pose = inverse(frame.pivot) * other.motion.pose;
    const double reach = kBlowReach * brittle.spacing;
    double speed = 0;
    for (const Event& impact : impacts) {
      if (impact.a == id || impact.b == id) speed = std::max(speed, impact.speed);
    }
    Striker striker{speed > 0 ? sure_touches(specimen, *other.collider, pose, reach, speed * step)
                              : specimen.touches(*other.collider, pose, reach),
                    pose.position, frame.relative(velocity, other.motion.pose.position)};
    if (striker.touches.empty()) continue;
    for (Touch& touch : striker.touches) touch.gap = std::max(touch.gap, 0.0);
    if (is_free(other)) {
      striker.inverse_mass = 1 / other.inertia->mass;
      striker.inverse_inertia =
          turned_tensor(diagonal(over(splat(1), other.inertia->moments)), to_matrix(pose.rotation));
    }
    strikers.push_back(std::move(striker));
    ids.push_back(id);
  }
  if (strikers.empty() || !strike(specimen.solid(), strikers)) return std::nullopt;
  std::optional<BrokenBody> broken = specimen.pieces(obstacles_near(world, body, frame.pivot));
  if (!broken) return std::nullopt;

  // The pieces and the free bodies that took part: as they met, as the rigid step left them, and as they are to be.
  std::vector<MovingMass> met{moving_mass(own, velocities[body])}, left{moving_mass(own, own.motion.velocity)};
  std::vector<MovingMass> parted = moving_pieces(*broken, frame, own.inertia->mass);
  const std::size_t count = parted.size();
  std::vector<BodyId> free_ids;
  bool is_closed = true, is_driven = false;
  for (std::size_t s = 0; s < strikers.size(); ++s) {
    const LiveWorld::HeldBody other = world.held(ids[s]);
    const auto is_of_it = [&](const Event& impact) { return impact.a == ids[s] || impact.b == ids[s]; };
    if (!strikers[s].has_pushed && std::ranges::none_of(impacts, is_of_it)) continue;
    if (!is_free(other)) {
      is_closed = false;
      is_driven = is_driven || velocities[ids[s]] != Twist{};
      continue;
    }
    free_ids.push_back(ids[s]);
    met.push_back(moving_mass(other, velocities[ids[s]]));
    left.push_back(moving_mass(other, other.motion.velocity));
    parted.push_back(moving_mass(other, frame.absolute(strikers[s].velocity, other.motion.pose.position)));
  }
  if (is_closed) match_momentum(parted, left);
  if (!is_driven) limit_energy(parted, std::max(kinetic_energy(met), kinetic_energy(left)));

  Shattering shattering{
      std::move(*broken), frame.pivot.rotation, {parted.begin(), parted.begin() + static_cast<std::ptrdiff_t>(count)}};
  for (std::size_t i = 0; i < free_ids.size(); ++i) {
    const Twist change = parted[count + i].velocity - left[i + 1].velocity;
    shattering.impulses.emplace_back(free_ids[i],
                                     Twist{change.linear * left[i + 1].mass, left[i + 1].inertia * change.angular});
  }
  return shattering;
}

std::optional<Shattering> try_load(LiveWorld& world, BodyId body, const BrittleBody& brittle,
                                   const std::map<BodyId, Vec3>& forces, double& utilisation) {
  const LiveWorld::HeldBody own = world.held(body);
  const MovingFrame frame = frame_of(own, own.motion.velocity);
  Specimen specimen(world.scene(), world.scene().bodies[body], brittle);
  std::vector<peridynamics::Platen> platens;
  for (const auto& [id, force] : forces) {
    const LiveWorld::HeldBody other = world.held(id);
    peridynamics::Platen platen{.force = unrotate(frame.pivot.rotation, force)};
    const Pose pose = inverse(frame.pivot) * other.motion.pose;
    for (const Touch& touch :
         sure_touches(specimen, *other.collider, pose, kTouchingGap * brittle.spacing, brittle.spacing))
      platen.points.push_back(touch.point);
    if (!platen.points.empty() && force != Vec3{}) platens.push_back(std::move(platen));
  }
  utilisation = press(specimen.solid(), platens);
  std::optional<BrokenBody> broken =
      utilisation >= 1 ? specimen.pieces(obstacles_near(world, body, frame.pivot)) : std::nullopt;
  if (!broken) return std::nullopt;
  // The rigid body held no energy of strain, so its pieces get none.
  std::ranges::fill(broken->velocities, Twist{});
  std::vector<MovingMass> pieces = moving_pieces(*broken, frame, own.inertia->mass);
  match_momentum(pieces, std::array{moving_mass(own, own.motion.velocity)});
  return Shattering{std::move(*broken), frame.pivot.rotation, std::move(pieces)};
}

}  // namespace kiln
