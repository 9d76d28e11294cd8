// A scene's forces during one step, as they act on things that are made of points.
#pragma once

#include <span>
#include <string_view>

#include "core/forces/field.h"
#include "core/scene/units.h"

namespace kiln {

struct ActingField {
  const Field* field = nullptr;
  Pose carried;  // as in Field::load
};

// At sea level and 20 degrees Celsius, in the scene's units.
constexpr double air_density(LengthUnit unit) { return 1.204 * square(metres_in(unit)) * metres_in(unit); }
constexpr double air_pressure(LengthUnit unit) { return 101325 * metres_in(unit); }

class PointForces {
 public:
  PointForces() = default;
  PointForces(std::vector<ActingField> fields, const Vec3& gravity, const Vec3& up, double start, double dt);

  // Those that act on the named object.
  PointForces on(std::string_view object) const;

  PointForces impulses() const { return of_kind(true); }
  PointForces without_impulses() const { return of_kind(false); }

  bool empty() const { return fields_.empty(); }

  // Whether they may wake something within `box` that slept under those of the last step.
  bool disturb(const Aabb& box) const;

  // From all but gravity and drag, with impulses spread over the step. A force in newtons is shared evenly over
  // `whole_mass`. Buoyancy follows from the point's `density`.
  Vec3 acceleration(const Vec3& position, const Vec3& velocity, double whole_mass, double density) const;

  // The wind of the drag forces that reach the point; nothing if none does.
  std::optional<Vec3> wind(const Vec3& position) const;

 private:
  PointForces of_kind(bool impulsive) const;

  std::vector<ActingField> fields_;
  Vec3 gravity_, up_;
  double start_ = 0, dt_ = 0;
};

}  // namespace kiln
