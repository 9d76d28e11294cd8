// Viscosity, with the eddy viscosity of Smagorinsky 1963, "General circulation experiments with the primitive
// equations". Each link resists its ends' parting, so a spin is free. It is implicit where it is stiff.
#pragma once

#include "core/liquid/kick/stencil.h"

namespace kiln::liquid {

class ViscositySolver {
 public:
  // `viscosities` are dynamic, by particle; a negative one is of sand, which has none. The walls get their impulses.
  // Returns whether it converged.
  bool apply(Stencil& stencil, const std::vector<float>& viscosities, std::vector<Float4>& velocities);

 private:
  // The velocities of the particles, and the changes of those of the movers.
  struct Flow {
    std::vector<Float4> particles;
    std::vector<Twist> movers;

    void combine(double keep, const Flow& other, double factor);
    double mass_product(const Stencil& stencil, const Flow& other) const;
  };

  bool prepare(const Stencil& stencil, const std::vector<float>& viscosities);
  Vec3 impulse_on_wall(const Stencil& stencil, const Contact& contact, const Flow& flow, bool with_walls_own) const;
  void find_drag(const Stencil& stencil, const Flow& flow, bool with_walls_own);
  bool solve_implicitly(const Stencil& stencil);

  std::vector<float> between_;                   // by particle: its half of a link's coefficient
  std::vector<std::vector<double>> wall_drags_;  // as Boundary::contacts
  Flow flow_, drag_, residual_, direction_;
};

}  // namespace kiln::liquid
