// Gradients that are exact do not quite give equal and opposite forces. So each pool, which is a connected piece of
// liquid, is given back the momentum and angular momentum that neither it nor its walls got. One that touches a fixed
// wall is left alone, since that takes any amount.
#pragma once

#include "core/liquid/kick/multigrid.h"
#include "core/liquid/kick/stencil.h"

namespace kiln::liquid {

// By particle: its pool, which is named by a number below that of the cells.
std::vector<std::uint32_t> find_pools(const Multigrid::Level& cells);

// The stencil's velocities are those that outer forces alone would give.
void restore_momentum(const Stencil& stencil, const Particles& particles, const std::vector<std::uint32_t>& pools,
                      double spacing, std::vector<Float4>& flow);

}  // namespace kiln::liquid
