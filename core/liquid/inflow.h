#pragma once

#include "core/liquid/particle.h"
#include "core/scene/liquids.h"

namespace kiln::liquid {

// Pours a layer of particles each time that the last has moved one spacing on.
class Inflow {
 public:
  Inflow(const LiquidInflow& description, double spacing, std::uint32_t liquid);

  // Whether it pours at any time between the two.
  bool runs_during(double from, double to) const { return description_.start < to && from < description_.end; }
  double speed() const { return length(description_.velocity); }
  const Aabb& bounds() const { return bounds_; }

  // The particles that are due by `time`, if so many layers have been poured. They have no ids.
  Particles pour(double time, std::uint64_t& layers) const;

 private:
  const LiquidInflow& description_;
  double spacing_;
  std::uint32_t liquid_;
  std::vector<Vec3> sites_;
  Aabb bounds_;
};

}  // namespace kiln::liquid
