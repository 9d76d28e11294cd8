// How long a liquid may go between kicks. That depends on its own motion, and not on the bodies' step.
#pragma once

#include "core/liquid/drift.h"
#include "core/liquid/kick/stencil.h"

namespace kiln::liquid {

// For speeds, gravity and surface tension. `forcing` is the greatest acceleration from the scene's forces.
double stable_interval(const SceneDescription& scene, double top_speed, double forcing);

// For the cloth and the held bodies that the last kick loaded, which answer only between kicks. It is never under a
// step.
double coupled_interval(const Stencil& stencil, const Particles& particles, const Stencil::Setting& setting);

}  // namespace kiln::liquid
