#include "core/build/physics/body_mass.h"

namespace kiln {
namespace {

constexpr double kStandInMass = 1;  // kg: of a body with no collider, as in UsdPhysics

Mat3 about_point(double mass, const Vec3& arm) { return (kIdentity * length_squared(arm) - outer(arm, arm)) * mass; }

BodyMass sum_of(const BodyMass& a, const BodyMass& b) {
  const double mass = a.mass + b.mass;
  const Vec3 centre = a.centre + (b.centre - a.centre) * (b.mass / mass);
  return {mass, centre,
          a.inertia + about_point(a.mass, a.centre - centre) + b.inertia + about_point(b.mass, b.centre - centre)};
}

BodyMass overruled(BodyMass body, const PhysicsFile::Mass& given, const Affine& placement, double size) {
  body.cannot_slide = given.mass == kInfinity;
  if (given.mass && !body.cannot_slide) {
    body.inertia = body.inertia * (*given.mass / body.mass);
    body.mass = *given.mass;
  }
  if (given.centre) body.centre = placement * *given.centre;
  if (!given.moments) return body;

  body.axes = split(placement * Affine{to_matrix(given.axes)}).pose.rotation;
  const Mat3 axes = to_matrix(body.axes);
  Vec3 moments = *given.moments * (size * size);
  double largest = 0;
  for (int k = 0; k < 3; ++k) {
    body.cannot_turn[k] = moments[k] == kInfinity;
    if (!body.cannot_turn[k]) largest = std::max(largest, moments[k]);
  }
  // A joint will hold these turns, so any moment will do that is like the others.
  for (int k = 0; k < 3; ++k) {
    if (body.cannot_turn[k]) moments[k] = largest > 0 ? largest : dot(axes.column(k), body.inertia * axes.column(k));
  }
  body.inertia = turned_tensor(diagonal(moments), axes);
  return body;
}

}  // namespace

BodyMass mass_of(const PhysicsFile::Mass& given, const Affine& placement, std::span<const PlacedCollider> colliders,
                 const MassSource& source) {
  // A scale makes a body larger, and leaves its density as it is.
  const double unit = source.unit;
  std::optional<BodyMass> sum;
  for (const PlacedCollider& collider : colliders) {
    const PhysicsFile::Collider& own = *collider.given;
    const MassProperties& solid = source.shapes.mass_of(collider.shape);
    if (own.trigger != kNone || solid.volume <= 0) continue;
    std::optional<double> stated = own.mass.density ? own.mass.density : given.density;
    if (!stated && own.material != kNone) stated = source.file.materials[own.material].density;
    const double density = stated ? *stated / (unit * unit * unit) : source.usual_density;
    const BodyMass part = overruled({solid.volume * density, solid.centre, solid.inertia * density}, own.mass,
                                    collider.placement, source.size);
    sum = sum ? sum_of(*sum, part) : part;
  }
  const BodyMass stand_in{
      kStandInMass, {}, kIdentity * (0.4 * kStandInMass * square(source.file.bare_radius / source.metres))};
  return overruled(sum.value_or(stand_in), given, placement, source.size);
}

}  // namespace kiln
