// The pressure in gaps that are too narrow for particles. A real liquid reaches between two bodies that touch. Without
// its pressure there, a crate on a flooded floor would hold on like a suction cup.
#pragma once

#include "core/liquid/kick/pressure.h"

namespace kiln::liquid {

// Gives the movers of bodies and soft bodies that push, from the last kick's pressures. All is in the stencil's units.
void add_gap_pressure(Stencil& stencil, const Stencil::Setting& setting, const PressureProblem& last);

}  // namespace kiln::liquid
