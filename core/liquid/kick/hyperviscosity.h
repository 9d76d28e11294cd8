// Damps the part of the flow that is too fine for the particles to carry. Each link resists only what the velocity
// gradients of its ends do not explain, so any flow that is quadratic or smoother passes untouched.
#pragma once

#include "core/liquid/kick/stencil.h"

namespace kiln::liquid {

class Hyperviscosity {
 public:
  // `shaking` is how fast gravity and surface tension can shake one particle. `flow` gets the stencil's velocities,
  // filtered.
  void apply(const Stencil& stencil, float shaking, const std::vector<std::uint8_t>& is_granular,
             std::vector<Float4>& flow);

 private:
  std::vector<float> strengths_;
};

}  // namespace kiln::liquid
