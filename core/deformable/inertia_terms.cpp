#include "core/deformable/inertia_terms.h"

#include "core/base/parallel.h"

namespace kiln {
namespace {

constexpr double kSkinFriction = 0.02;  // drag along a surface over drag across it; chosen, not measured

// The memory is 1 while a step changes the acceleration by less than the first fraction of it, and 0 beyond the second.
// Chosen as a trade between numerical damping and ringing after an impact.
constexpr double kSmoothChange = 0.3, kRoughChange = 0.6;

// The force is (matrix + rest) times the air's velocity past the point. Only the matrix is sure to be positive.
struct AirDrag {
  Mat3 matrix;
  double rest = 0;
};

// A plate whose normal is at an angle p to the wind has the drag Cd cos^2 p, and the lift Cl sin 2p. A strand feels the
// wind across it.
AirDrag air_drag(const Deformable& deformable, std::uint32_t point, const Vec3& facing, const Vec3& wind) {
  const auto [drag, lift] = deformable.description.aerodynamics;
  const double speed = length(wind), sides = deformable.kind <= DeformableKind::kCloth ? 1 : 2;
  const double scale = air_density(deformable.scene.unit) * deformable.exposed[point] / (2 * sides);
  if (speed == 0) return {};
  const double along = kSkinFriction * drag * speed * scale;
  if (deformable.kind == DeformableKind::kRope) {
    const double across = drag * length(reject(wind, facing)) * scale;
    return {plus_diagonal(outer(facing * -across, facing), across + along)};
  }
  const double even = (drag - 2 * lift) * square(dot(wind, facing)) / speed * scale;
  return {plus_diagonal(outer(facing * (2 * lift * speed * scale), facing), along + std::max(even, 0.0)),
          std::min(even, 0.0)};
}

}  // namespace

double smoothness_of(const IslandLayout& layout, std::span<const Obstacle> bodies, const BodyHistories& histories) {
  Smoothness all;
  for (const Deformable* deformable : layout.deformables) {
    all.size_sum += deformable->state.smoothness.size_sum;
    all.change_sum += deformable->state.smoothness.change_sum;
  }
  for (const Obstacle& body : bodies) {
    if (const auto found = histories.find(body.body); found != histories.end())
      all.add(body.mass, found->second.last.linear, found->second.before.linear);
  }
  const double change = all.size_sum > 0 ? std::sqrt(all.change_sum / all.size_sum) : kRoughChange;
  return std::clamp((kRoughChange - change) / (kRoughChange - kSmoothChange), 0.0, 1.0);
}

void InertiaTerms::add_deformable(const Deformable& deformable, const Substep& step, double sleep_damping,
                                  std::vector<Vec3>& moves) {
  const DeformableState& state = deformable.state;
  const PointForces forces = step.forces.on(deformable.description.name);
  const std::span<const PointLoad> loads =
      step.surface_loads.empty() ? std::span<const PointLoad>() : step.surface_loads[deformable.index].points;
  const double dt = step.dt, weight = weight_ + (deformable.material().linear_damping + sleep_damping) * dt;
  for (std::uint32_t node = 0; node < deformable.nodes(); ++node) {
    const bool is_point = node < deformable.points();
    Vec3 outer_acceleration = is_point ? deformable.scene.gravity : Vec3{};
    if (is_point && !forces.empty())
      outer_acceleration +=
          forces.acceleration(state.points[node], state.velocities[node], deformable.mass, deformable.density);
    const PointLoad load = node < loads.size() ? loads[node] : PointLoad{};
    const Vec3 coasting = deformable.mean_velocity(node, dt, memory_) * dt,
               kept = state.accelerations[node] * (memory_ * square(dt));
    const double stiffness = deformable.masses[node] * weight / square(dt);
    Spring spring{kIdentity * stiffness, (coasting * weight_ + kept + outer_acceleration * square(dt)) / weight};
    if (const std::optional<Vec3> wind = is_point && !forces.empty() ? forces.wind(state.points[node]) : std::nullopt) {
      const Vec3 passing = *wind - state.velocities[node];
      const AirDrag air = air_drag(deformable, node, deformable.facings[node], passing);
      spring.stiffness = spring.stiffness + air.matrix * (1 / dt);
      spring.rest = inverse(spring.stiffness) * (spring.rest * stiffness + air.matrix * *wind + passing * air.rest);
    }
    if (load.drag > 0 || load.force != Vec3{}) {
      const Vec3 pull = spring.stiffness * spring.rest + load.force + load.velocity * load.drag;
      spring.stiffness = plus_diagonal(spring.stiffness, load.drag / dt);
      spring.rest = inverse(spring.stiffness) * pull;
    }
    springs_.push_back(spring);
    moves.push_back(step.is_first ? spring.rest : coasting + kept);
  }
}

// A body's nodes are dt^2 times the acceleration that it gets, less the one that its own step assumed.
void InertiaTerms::add_body(const NearBody& body, const Twist& last, double dt, double sleep_damping) {
  const double damped = last != Twist{} ? sleep_damping * dt : 0, weight = weight_ + damped;
  const Twist rest =
      ((last * memory_ + (body.recentring - body.assumed) * weight_) * square(dt) - body.own_move() * damped) *
      (1 / weight);
  springs_.push_back({kIdentity * (body.mass * weight / square(dt)), rest.linear});
  springs_.push_back({body.inertia() * (weight / square(dt)), rest.angular});
}

void InertiaTerms::begin(const IslandLayout& layout, std::span<const NearBody> bodies, const BodyHistories& histories,
                         const Substep& step, double sleep_damping, std::vector<Vec3>& moves) {
  const auto history_of = [&](const NearBody& body) {
    const auto found = histories.find(body.body);
    return found != histories.end() ? found->second : BodyHistory{};
  };
  memory_ = step.is_first ? 0 : step.memory;
  weight_ = step.is_first ? 2 : 1 + memory_;  // the first velocities are those of the start, half a step later

  springs_.clear();
  moves.clear();
  for (const Deformable* deformable : layout.deformables) add_deformable(*deformable, step, sleep_damping, moves);
  for (const NearBody& body : bodies) {
    if (body.node == kNone) continue;
    const Twist last = after_turn(history_of(body).last, body.moments, body.from.rotation, body.to.rotation);
    const Twist guess = (last * memory_ - body.assumed * memory_) * square(step.dt);
    add_body(body, last, step.dt, sleep_damping);
    moves.push_back(guess.linear);
    moves.push_back(guess.angular);
  }
}

// A rope's frame counts as a ball as wide as its segment is long, or it would be free to twist.
void InertiaTerms::regularise(const IslandLayout& layout, double share, NodeSystem& system) const {
  for (std::uint32_t node = 0; node < layout.nodes(); ++node) {
    const Deformable& deformable = layout.deformable_at(node);
    const double scale = layout.own(node) < deformable.points() ? 1 : square(deformable.mean_edge / deformable.radius);
    system.add(node, node, springs_[node].stiffness * (share * scale));
  }
}

void InertiaTerms::add_terms(std::span<const Vec3> moves, NodeSystem& system) const {
  parallel_for(springs_.size(), kNodesInATask, [&](std::size_t node) {
    system.gradient[node] = springs_[node].stiffness * (moves[node] - springs_[node].rest);
    if (system.wants_hessian) system.diagonal[node] = springs_[node].stiffness;
  });
}

}  // namespace kiln
