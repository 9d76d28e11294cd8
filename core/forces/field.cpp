#include "core/forces/field.h"

namespace kiln {
namespace {

// The strength over the distance, which stays finite at the centre.
double strength_over_distance(const Falloff& falloff, double distance) {
  if (distance <= falloff.radius) return 1 / falloff.radius;
  double result = 1 / distance;
  for (int i = 0; i < falloff.power; ++i) result *= falloff.radius / distance;
  return result;
}

struct LoadOf {
  const Subject& body;
  double time;
  const Pose& carried;
  const Surroundings& surroundings;
  const GustField& gusts;

  double factor(bool per_mass) const { return per_mass ? body.mass : 1; }

  Load at_point(const Vec3& force, const Vec3& torque, const std::optional<Vec3>& point) const {
    if (!point) return {force, torque};
    return {force, torque + cross(rotate(body.pose.rotation, to_local(body.placed, *point)), force)};
  }

  Load operator()(const Push& push) const {
    const Vec3 force = push.force * factor(push.per_mass);
    if (!push.turns_with_body) return at_point(force, push.torque, push.point);
    const Quat turn = body.pose.rotation * conjugate(body.placed.rotation);
    return at_point(rotate(turn, force), rotate(turn, push.torque), push.point);
  }

  Load operator()(const Drag& drag) const {
    const Vec3 relative = body.velocity - drag.wind - gusts.velocity(body.pose.position, time);
    const double quadratic = drag.quadratic * length(relative);
    // The slope of the quadratic term is 2 along the motion and 1 across it.
    return {relative * -(drag.linear + quadratic), {}, drag.linear + 1.5 * quadratic};
  }

  Load operator()(const Attractor& attractor) const {
    const Vec3 toward = to_parent(carried, attractor.position) - body.pose.position;
    const double strength = attractor.strength * factor(attractor.per_mass);
    return {toward * (strength * strength_over_distance(attractor.falloff, length(toward)))};
  }

  Load operator()(const Vortex& vortex) const {
    const Vec3 outward = reject(body.pose.position - vortex.position, vortex.axis);
    const double distance = length(outward);
    const Vec3 direction = cross(vortex.axis, outward) * vortex.swirl - outward * vortex.pull +
                           vortex.axis * (vortex.lift * std::max(distance, vortex.falloff.radius));
    return {direction * (factor(vortex.per_mass) * strength_over_distance(vortex.falloff, distance))};
  }

  Load operator()(const Water& water) const { return water_load(water, surroundings, body, time); }

  Load operator()(const Impulse& impulse) const { return at_point(impulse.linear, impulse.angular, impulse.point); }

  Load operator()(const Explosion& explosion) const {
    const Vec3 outward = body.pose.position - explosion.position;
    const double share = std::max(0.0, 1 - length(outward) / explosion.radius);
    return {normalized_or(outward, surroundings.up) * (explosion.strength * share * factor(explosion.per_mass))};
  }
};

}  // namespace

Field::Field(const ForceDescription& description, const Surroundings& surroundings)
    : description_(description), surroundings_(surroundings) {
  if (const auto* drag = std::get_if<Drag>(&description.effect)) gusts_ = GustField(drag->gusts);
}

Region Field::reach(double radius) const {
  Region region = description_.region;
  if (const auto* water = std::get_if<Water>(&description_.effect)) {
    // A sloping surface can touch a body whose centre is more than its radius over the crests.
    double& top = region.box.high[largest_axis(surroundings_.up)];
    top = std::min(top, highest_crest(*water) + 2 * radius);
  }
  const auto* explosion = std::get_if<Explosion>(&description_.effect);
  if (explosion != nullptr && region.radius == kInfinity) return {region.box, explosion->position, explosion->radius};
  return region;
}

BodyId Field::carrier() const {
  const auto* attractor = std::get_if<Attractor>(&description_.effect);
  return attractor != nullptr && !description_.frozen ? attractor->carrier : kNone;
}

bool Field::has_gusts_or_waves() const {
  const auto* water = std::get_if<Water>(&description_.effect);
  return !description_.frozen && (!gusts_.calm() || (water != nullptr && !water->waves.empty()));
}

bool Field::moves_resting_bodies() const {
  const auto* drag = std::get_if<Drag>(&description_.effect);
  return drag == nullptr || drag->wind != Vec3{} || !gusts_.calm();
}

Vec3 Field::wind(const Vec3& position, double time) const {
  return std::get<Drag>(description_.effect).wind + gusts_.velocity(position, description_.frozen ? 0 : time);
}

Load Field::load(const Subject& body, double time, const Pose& carried) const {
  return std::visit(LoadOf{body, description_.frozen ? 0 : time, carried, surroundings_, gusts_}, description_.effect);
}

}  // namespace kiln
