// The liquids are stepped by leapfrog. A kick changes every velocity at one instant, and between kicks the particles
// only drift. This is the kick.
#pragma once

#include "core/liquid/kick/friction.h"
#include "core/liquid/kick/hyperviscosity.h"
#include "core/liquid/kick/viscosity.h"

namespace kiln::liquid {

struct KickOutcome {
  bool pressure_converged = true, viscosity_converged = true;
  double compression = 0;  // the mean that it began with
};

class Kicker {
 public:
  // Finds the pressures and stresses, as the next kick's first guess. It changes no velocity.
  KickOutcome rehearse(Particles& particles, const Stencil::Setting& setting, WetPoints& wet);

  // The solids, which are the setting's, expect it.
  KickOutcome kick(Particles& particles, const Stencil::Setting& setting, Solids& solids, WetPoints& wet);

  // Of the last kick.
  const Stencil& stencil() const { return stencil_; }
  const std::vector<std::uint32_t>& pools() const { return pools_; }

 private:
  void start_flow(const Particles& particles, const Stencil::Setting& setting);
  void keep_off_walls(const KickUnits& units);

  Stencil stencil_;
  Hyperviscosity hyperviscosity_;
  ViscositySolver viscosity_solver_;
  FrictionSolver friction_solver_;
  PressureSolver pressure_solver_;
  PressureProblem problem_;
  std::vector<float> viscosities_, tensions_;
  std::vector<std::uint32_t> pools_;
};

}  // namespace kiln::liquid
