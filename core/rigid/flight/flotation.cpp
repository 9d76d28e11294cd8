#include "core/rigid/flight/flotation.h"

#include "core/base/parallel.h"
#include "core/forces/region.h"
#include "core/geometry/shape_extent.h"

namespace kiln {
namespace {

// Water cannot wet a static body or a deforming one, which is the pool or the shore.
bool may_be_vessel(const BodyDescription& body, const Shape& shape) {
  const auto deforms = [](const Part& part) {
    const auto* mesh = std::get_if<Mesh>(&part.primitive);
    return mesh != nullptr && mesh->animation;
  };
  return body.type != BodyType::kStatic && may_be_hollow(shape) && std::ranges::none_of(shape.parts, deforms);
}

}  // namespace

Flotation::Flotation(const SceneDescription& scene, const std::vector<BodyInertia>& inertias,
                     std::span<const Field> fields)
    : scene_(scene), inertias_(inertias) {
  for (const Field& field : fields) {
    if (std::holds_alternative<Water>(field.description().effect)) waters_.push_back(&field);
  }
  if (waters_.empty()) return;
  bodies_.resize(scene.bodies.size());
  std::vector<char> is_used(scene.shapes.size());
  for (BodyId id = 0; id < bodies_.size(); ++id) {
    const BodyDescription& body = scene.bodies[id];
    if (may_be_vessel(body, scene.shapes[body.shape])) {
      bodies_[id].vessel = vessels_.size();
      vessels_.push_back({id});
    }
    if (inertias[id].mass > 0 || bodies_[id].vessel != kNone) is_used[body.shape] = 1;
  }
  shapes_.resize(scene.shapes.size());
  parallel_for(shapes_.size(), 4, [&](std::size_t shape) {
    if (is_used[shape] != 0) shapes_[shape] = FloatingShape(scene.shapes[shape]);
  });
}

// The first that reaches the body. A keyframed body that the water's region fits into is a tank, not a boat.
const Field* Flotation::water_at(BodyId body, const Pose& pose, double time) const {
  const double radius = shape_of(body)->radius_about(inertias_[body].frame.position);
  for (const Field* water : waters_) {
    const ForceDescription& force = water->description();
    if (!water->acts_at(time) || !contains(water->reach(radius), pose.position)) continue;
    const Vec3 extent = times(min(force.region.box.size(), splat(2 * std::min(force.region.radius, 2 * radius))),
                              splat(1) - up_vector(scene_.up));
    const bool acts = inertias_[body].mass > 0
                          ? !force.bodies || std::ranges::find(*force.bodies, body) != force.bodies->end()
                          : max_component(extent) > 2 * radius;
    if (acts) return water;
  }
  return nullptr;
}

void Flotation::flood(std::size_t vessel, const std::optional<Pose>& pose, double time, std::vector<char>& wet) {
  Vessel& own = vessels_[vessel];
  if (!pose) {
    own = {own.body};
    return;
  }
  const FloatingShape& shape = *shape_of(own.body);
  const Vec3 up = up_vector(scene_.up);
  own.water = water_at(own.body, *pose, time);
  own.pivot = pivot_pose(inertias_[own.body], *pose);
  Waterline waterline{unrotate(own.pivot.rotation, up), -kInfinity};
  if (own.water != nullptr) {
    const ForceDescription& force = own.water->description();
    waterline = waterline_of(std::get<Water>(force.effect), up, shape, own.pivot, force.frozen ? 0 : time);
  }
  if (waterline.normal == own.waterline.normal && waterline.level == own.waterline.level && wet == own.wet) return;
  own.waterline = waterline;
  own.dry_faces = shape.hollows.flood(waterline, wet);
  own.wet = wet;
}

void Flotation::clear_shelters() {
  for (const BodyId body : sheltered_) bodies_[body].sheltered_from = nullptr;
  sheltered_.clear();
}

void Flotation::shelter_if_inside(std::size_t vessel, BodyId cargo, const Pose& pose, double size) {
  // Cargo is judged near its lowest point, but clear of the floor that it rests on and may overlap by 1% of its size.
  constexpr double kTowardCentre = 0.1, kClearance = 0.02;
  const Vessel& own = vessels_[vessel];
  const Vec3 up = up_vector(scene_.up);
  const Pose pivot = pivot_pose(inertias_[cargo], pose);
  const Vec3 lowest =
      to_parent(pivot, farthest_point(scene_.shapes[scene_.bodies[cargo].shape], unrotate(pivot.rotation, -up)));
  const Vec3 point = lowest + (pose.position - lowest) * kTowardCentre + up * (kClearance * size);
  if (!shape_of(own.body)->hollows.shelters(own.dry_faces, own.waterline, to_local(own.pivot, point))) return;
  bodies_[cargo].sheltered_from = own.water;
  sheltered_.push_back(cargo);
}

std::span<const Triangle> Flotation::dry_faces(BodyId body, const Field& water) const {
  if (bodies_.empty() || bodies_[body].vessel == kNone) return {};
  const Vessel& vessel = vessels_[bodies_[body].vessel];
  return vessel.water == &water ? std::span(vessel.dry_faces) : std::span<const Triangle>();
}

}  // namespace kiln
