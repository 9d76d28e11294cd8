#pragma once

#include "core/liquid/particle.h"
#include "core/scene/liquids.h"

namespace kiln::liquid {

// Each of its sites pours a particle whenever the last has moved one spacing on. They are out of step with each other,
// or the stream would be a stack of layers. A particle is made two spacings upstream and carried to the opening unseen,
// so that what has left the opening hangs from the liquid behind it, as from that in a pipe.
class Inflow {
 public:
  Inflow(const LiquidInflow& description, double spacing, std::uint32_t liquid);

  // Whether it has particles at any time between the two.
  bool runs_during(double from, double to) const { return description_.start - lead() < to && from < description_.end; }
  double speed() const { return length(description_.velocity); }
  double lead() const { return 2 * spacing_ / speed(); }  // s from the making of a particle to the opening
  const Aabb& bounds() const { return bounds_; }

  // The particles that are to be made by `time`, less those that were by `last_time`. They have no ids.
  Particles pour(double last_time, double time) const;

  // How long ago the particle passed the opening; negative if it is still upstream.
  double age_of(const Particle& particle) const {
    return dot(particle.position - description_.position, description_.velocity) / square(speed());
  }

 private:
  const LiquidInflow& description_;
  double spacing_;
  std::uint32_t liquid_;
  std::vector<Vec3> sites_;
  Aabb bounds_;
};

}  // namespace kiln::liquid
