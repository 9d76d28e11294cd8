#include "core/subsystem/point_forces.h"

#include <utility>

#include "core/forces/region.h"

namespace kiln {

PointForces::PointForces(std::vector<ActingField> fields, const Vec3& gravity, const Vec3& up, double start, double dt)
    : fields_(std::move(fields)), gravity_(gravity), up_(up), start_(start), dt_(dt) {}

PointForces PointForces::on(std::string_view object) const {
  PointForces chosen = *this;
  std::erase_if(chosen.fields_, [&](const ActingField& acting) {
    const ForceDescription& force = acting.field->description();
    return force.bodies && std::ranges::find(force.objects, object) == force.objects.end();
  });
  return chosen;
}

PointForces PointForces::of_kind(bool impulsive) const {
  PointForces chosen = *this;
  std::erase_if(chosen.fields_,
                [&](const ActingField& acting) { return is_impulsive(acting.field->description()) != impulsive; });
  return chosen;
}

bool PointForces::disturb(const Aabb& box) const {
  return std::ranges::any_of(fields_, [&](const ActingField& acting) {
    const Field& field = *acting.field;
    const ForceDescription& force = field.description();
    const bool switches = force.start > start_ - dt_ || force.end < start_ + 2 * dt_;
    return overlaps(field.reach(0), box) && (switches || field.has_gusts_or_waves() || field.carrier() != kNone);
  });
}

Vec3 PointForces::acceleration(const Vec3& position, const Vec3& velocity, double whole_mass, double density) const {
  const Pose unturned;
  const double time = start_ + dt_ / 2;
  Vec3 sum;
  for (const auto& [field, carried] : fields_) {
    const ForceDescription& force = field->description();
    if (std::holds_alternative<Drag>(force.effect) || !contains(field->reach(0), position)) continue;
    if (const auto* water = std::get_if<Water>(&force.effect)) {
      if (dot(position, up_) > water_level(*water, position, time)) continue;
      const double displaced = water->density / density;
      // The drag of one step never does more than stop the point.
      sum += (water->current - velocity) * (1 / (dt_ + 1 / (water->damping * displaced))) - gravity_ * displaced;
    } else {
      const Vec3 load =
          field->load({{position, {}}, velocity, {}, whole_mass, unturned, unturned}, time, carried).force;
      sum += load / (is_impulsive(force) ? whole_mass * dt_ : whole_mass);
    }
  }
  return sum;
}

std::optional<Vec3> PointForces::wind(const Vec3& position) const {
  std::optional<Vec3> sum;
  for (const ActingField& acting : fields_) {
    const ForceDescription& force = acting.field->description();
    if (std::holds_alternative<Drag>(force.effect) && contains(force.region, position))
      sum = sum.value_or(Vec3{}) + acting.field->wind(position, start_ + dt_ / 2);
  }
  return sum;
}

}  // namespace kiln
