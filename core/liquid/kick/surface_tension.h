// Surface tension, as a jump of the pressure across each surface: the tension times the curvature. Between two liquids
// the tension is the difference of theirs. The jump is taken on the same faces as the pressure, so a round drop is at
// rest: Francois and others 2006, "A balanced-force algorithm for continuous and sharp interfacial surface tension".
#pragma once

#include "core/liquid/kick/stencil.h"

namespace kiln::liquid {

// `strengths` are the tensions, by particle. Each result is what the jumps add to the particle's sum for the gradient,
// and in its last lane to its pressure equation.
void find_tensions(const Stencil& stencil, const std::vector<float>& strengths, std::vector<Float4>& tensions);

}  // namespace kiln::liquid
