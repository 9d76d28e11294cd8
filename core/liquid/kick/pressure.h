// The projection of incompressible SPH: Cummins and Rudman 1999, "An SPH projection method". One Poisson equation gives
// the pressure that leaves the flow no divergence. It may be below the air's, which is what holds a stream together.
// The movers' own response is part of the equation, so a light body is as stable as a heavy one.
#pragma once

#include "core/liquid/kick/multigrid.h"
#include "core/liquid/kick/stencil.h"

namespace kiln::liquid {

// Sand that is strained by less than this, against how fast it can be shaken, is at rest. Nothing may stir it then.
inline constexpr float kCreep = 0.05F;

// All are by particle.
struct PressureProblem {
  std::vector<Float4> flow;       // before the pressure, and after it
  std::vector<Float4> gradients;  // of the pressure, over the density: of the last kick, and then of this one
  std::vector<float> pressures;   // the same
  std::vector<float> swellings;   // the divergence that would bring the density back to rest; the solve finds it
  std::vector<Float4> tensions;   // from find_tensions, or none
  std::vector<std::uint8_t> is_granular;

  double compression = 0;  // which the solve finds too: the mean of how far the liquid is above its density at rest

  float shaking = 0;       // how fast gravity and surface tension can shake one particle
  double reduction = 0;    // of the error, that is sought,
  double fine_enough = 0;  // but not below this speed
};

class PressureSolver {
 public:
  // The walls get their impulses. Returns whether it converged.
  bool project(Stencil& stencil, PressureProblem& problem);

  const Multigrid::Level& cells() const { return multigrid_.cells(); }

 private:
  void prepare(const Stencil& stencil, const PressureProblem& problem);
  void find_divergences(const Stencil& stencil, PressureProblem& problem);
  std::vector<Twist> response_of_movers(const Boundary& boundary, const std::vector<float>& pressures) const;
  double multiply(const Stencil& stencil, const std::vector<float>& values);
  double precondition();
  bool solve(const Stencil& stencil, PressureProblem& problem);
  void accelerate(const Stencil& stencil, PressureProblem& problem) const;

  const NeighbourLists* links_ = nullptr;  // with each weight over the link's density
  NeighbourLists mixed_links_;
  Multigrid multigrid_;
  std::vector<Twist> changes_;  // of the movers' velocities
  std::vector<float> excesses_, grounding_, diagonal_, residuals_, descent_, direction_, product_;
};

}  // namespace kiln::liquid
