// A liquid's density, pressure and velocity at any point.
#pragma once

#include "core/liquid/stencil.h"

namespace kiln::liquid {

// In the scene's units. All are 0 where no particle is within two spacings, or a wall hides them.
struct FieldSample {
  double fill = 0;  // the share of the space around the point that is liquid: 1 within, and a half at its surface
  double density = 0, pressure = 0;
  Vec3 velocity;
};

class Fields {
 public:
  // The colliders of the solids must outlive it.
  Fields(Particles particles, Solids solids, const LiquidScene& scene);

  FieldSample at(const Vec3& point) const;

  // The mean over the particles of how far each is above its density at rest, as a share of that.
  double mean_compression() const { return stencil_.mean_compression(); }

 private:
  const LiquidScene& scene_;
  Particles particles_;
  Solids solids_;
  Stencil stencil_;
};

}  // namespace kiln::liquid
