#include "core/rigid/model.h"

#include "core/base/parallel.h"
#include "core/rigid/flight/ballistic.h"

namespace kiln {
namespace {

double lead_of(Integrator integrator) {
  switch (integrator) {
    case Integrator::kBackwardEuler:
    case Integrator::kSymplecticEuler: return 1;
    case Integrator::kEuler: return 0;
    default: return 0.5;
  }
}

// Bodies share a collider if they share both a shape and a principal frame.
void build_bodies(RigidModel& model) {
  const std::vector<BodyDescription>& bodies = model.scene.bodies;
  std::vector<BodyId> first_users;
  std::vector<std::uint32_t> collider_of(bodies.size());
  std::vector<std::vector<std::uint32_t>> of_shape(model.scene.shapes.size());
  for (BodyId id = 0; id < bodies.size(); ++id) {
    std::vector<std::uint32_t>& known = of_shape[bodies[id].shape];
    const auto same = std::find_if(known.begin(), known.end(), [&](std::uint32_t collider) {
      return model.inertias[first_users[collider]].frame == model.inertias[id].frame;
    });
    collider_of[id] = same != known.end() ? *same : first_users.size();
    if (same != known.end()) continue;
    known.push_back(collider_of[id]);
    first_users.push_back(id);
  }
  const std::size_t built = model.colliders.size();
  model.colliders.resize(first_users.size());
  parallel_for(first_users.size() - built, 4, [&](std::size_t i) {
    const BodyId user = first_users[built + i];
    model.colliders[built + i] = build_collider(model.scene.shapes[bodies[user].shape], model.inertias[user].frame);
  });
  model.bodies.reserve(bodies.size());
  for (BodyId id = 0; id < bodies.size(); ++id) {
    BodyModel& body = model.bodies.emplace_back(BodyModel{&model.colliders[collider_of[id]]});
    body.is_belt = bodies[id].surface_velocity != Vec3{};
    const BodyInertia& inertia = model.inertias[id];
    if (inertia.mass == 0) continue;
    body.inverse_root_mass = 1 / std::sqrt(inertia.mass);
    for (int k = 0; k < 3; ++k) body.inverse_root_moments[k] = 1 / std::sqrt(inertia.moments[k]);
    body.coupling = gyroscopic_coupling(inertia.moments);
  }
}

}  // namespace

RigidModel::RigidModel(const SceneDescription& description, std::vector<Collider> built)
    : scene(description),
      accuracy(accuracy_of(scene.solver, scene.timing.fps)),
      inertias(body_inertias(scene)),
      free_motion(scene, inertias),
      joint_rows(scene, inertias),
      colliders(std::move(built)),
      step(1 / accuracy.step_rate),
      typical_acceleration(std::max(length(scene.gravity), 1 / metres_in(scene.unit))),
      bounce_speed(0.01 / metres_in(scene.unit)),
      lead(lead_of(scene.solver.integrator)) {
  build_bodies(*this);
  anything_vanishes = std::ranges::any_of(scene.bodies, [](const BodyDescription& body) {
    return std::min(body.vanish_time, body.release_time) < kInfinity;
  });
  for (const MaterialPair& pair : scene.material_pairs) surface_overrides[std::minmax(pair.a, pair.b)] = pair.surface;
  has_cylinders = std::ranges::any_of(colliders, &Collider::has_cylinder);
  const auto bounces = [](const Surface& surface) { return surface.restitution > 0; };
  anything_bounces = std::ranges::any_of(scene.materials, bounces, &Material::surface) ||
                     std::ranges::any_of(scene.material_pairs, bounces, &MaterialPair::surface);
  anything_resists = std::ranges::any_of(scene.materials, &Surface::resists, &Material::surface) ||
                     std::ranges::any_of(scene.material_pairs, &Surface::resists, &MaterialPair::surface);
}

std::vector<Collider> RigidModel::take_colliders(std::size_t first_bodies) {
  std::size_t count = 0;
  for (const BodyModel& body : std::span(bodies).first(first_bodies))
    count = std::max<std::size_t>(count, body.collider - colliders.data() + 1);
  colliders.resize(count);
  return std::move(colliders);
}

Surface RigidModel::surface_of(BodyId a, BodyId b) const {
  const std::uint32_t first = scene.bodies[a].material, second = scene.bodies[b].material;
  const auto given = surface_overrides.find(std::minmax(first, second));
  if (given != surface_overrides.end()) return given->second;
  return first == second ? scene.materials[first].surface : combine(scene.materials[first], scene.materials[second]);
}

PairScale RigidModel::scale_of(const Collider& a, const Collider& b) const {
  PairScale scale;
  scale.size = std::min(a.size, b.size);
  scale.overlap_limit = accuracy.overlap_limit * scale.size;
  scale.graze_depth = scale.overlap_limit / 2;
  // The slop is wider than the gaps that the solver's own residual opens, or it would chase them for ever.
  scale.dead_band = std::min(std::max(1e-7 * scale.size, 50 * accuracy.tolerance * sag()), scale.overlap_limit / 16);
  scale.search_distance = search_distance(scale.size);
  return scale;
}

bool RigidModel::may_collide(BodyId a, BodyId b) const {
  const BodyDescription &first = scene.bodies[a], &second = scene.bodies[b];
  return (inertias[a].mass > 0 || inertias[b].mass > 0) && (first.groups & second.collides_with) != 0 &&
         (second.groups & first.collides_with) != 0 &&
         !std::ranges::binary_search(scene.passing_pairs, std::array{std::min(a, b), std::max(a, b)});
}

}  // namespace kiln
