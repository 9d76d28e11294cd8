#include "core/deformable/sleep.h"

namespace kiln {
namespace {

// All these are chosen as a trade between sleeping soon and stopping motion that could be seen.
//
// Calm is below these fractions of the speed sqrt(g size): for the mean of the points, and for any point or body.
constexpr double kCalmMeanSpeed = 0.01, kCalmTopSpeed = 0.05;
constexpr double kCalmSeconds = 1, kSleepDamping = 6;  // after so long calm, it is damped at this rate, in 1/s

// It sleeps once no point has moved by this fraction of its size for this long.
constexpr double kStillDistance = 5e-5, kStillSeconds = 0.5;

double size_of(const Deformable& deformable) { return length(deformable.bounds.size()); }

bool is_calm(const Deformable& deformable, double bodies_speed) {
  double sum = 0, top = square(bodies_speed);
  for (std::uint32_t point = 0; point < deformable.points(); ++point) {
    const double own = length_squared(deformable.state.mean_velocities[point]);
    sum += deformable.masses[point] * own;
    top = std::max(top, own);
  }
  const double natural = deformable.gravity * size_of(deformable);
  return sum < square(kCalmMeanSpeed) * natural * deformable.mass && top < square(kCalmTopSpeed) * natural;
}

void watch_stillness(Deformable& deformable, double dt) {
  DeformableSleep& sleep = deformable.state.sleep;
  const auto is_near = [limit = square(kStillDistance * size_of(deformable))](const Vec3& now, const Vec3& then) {
    return length_squared(now - then) <= limit;
  };
  const bool stays = std::ranges::equal(deformable.state.points, sleep.still_points, is_near);
  sleep.still_for = stays ? sleep.still_for + dt : 0;
  if (!stays) sleep.still_points = deformable.state.points;
}

// An island that nothing supports must keep even the slowest drift.
bool is_held(const IslandSolver& island) {
  const auto is_pinned = [](const Deformable* deformable) { return std::ranges::count(deformable->holding, true) > 0; };
  const auto is_unmoved = [](const Vec3& move) { return length_squared(move) < 1e-28; };
  return std::ranges::any_of(island.layout().deformables, is_pinned) ||
         std::ranges::all_of(island.moves(), is_unmoved) ||
         std::ranges::any_of(island.bodies(), [&](const NearBody& body) { return island.touches(body); });
}

}  // namespace

bool is_driven(std::span<Deformable* const> deformables, std::span<const Obstacle> bodies, const SubsystemStep& step,
               const PinGuide& guide) {
  return std::ranges::any_of(bodies, [](const Obstacle& body) { return body.moves && body.mass == 0; }) ||
         std::ranges::any_of(deformables, [&](const Deformable* deformable) {
           return pins_change(*deformable, guide, step.start, step.start + step.dt) ||
                  (!step.surface_loads.empty() && !step.surface_loads[deformable->index].is_steady) ||
                  step.forces.on(deformable->description.name).disturb(deformable->bounds);
         });
}

double sleep_damping_of(std::span<Deformable* const> deformables) {
  const auto has_waited = [](const Deformable* deformable) { return deformable->state.sleep.calm_for >= kCalmSeconds; };
  return std::ranges::all_of(deformables, has_waited) ? kSleepDamping : 0;
}

void update_sleep(const IslandSolver& island, bool driven, double dt) {
  const std::vector<Deformable*>& deformables = island.layout().deformables;
  if (!deformables[0]->scene.sleep_enabled) return;
  double bodies_speed = 0;
  bool sleeps = true;
  for (const NearBody& body : island.bodies()) {
    if (body.node == kNone || body.asleep) continue;
    sleeps = false;
    if (island.touches(body))
      bodies_speed = std::max(bodies_speed, length(body.own_move().linear) / deformables[0]->state.pace.last_substep);
  }
  const bool calm = !driven && std::ranges::all_of(deformables, [&](const Deformable* deformable) {
    return is_calm(*deformable, bodies_speed);
  }) && is_held(island);
  for (Deformable* deformable : deformables) {
    DeformableSleep& sleep = deformable->state.sleep;
    if (calm) {
      sleep.calm_for += dt;
      watch_stillness(*deformable, dt);
    } else {
      sleep = {};
    }
    sleeps = sleeps && sleep.still_for >= kStillSeconds;
  }
  if (!sleeps) return;
  for (Deformable* deformable : deformables) {
    DeformableState& state = deformable->state;
    for (auto* list : {&state.velocities, &state.mean_velocities, &state.accelerations})
      std::ranges::fill(*list, Vec3{});
    state.smoothness = {};
    state.sleep = {.asleep = true};
  }
}

}  // namespace kiln
