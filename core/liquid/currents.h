#pragma once

#include "core/liquid/sleeping_pools.h"

namespace kiln::liquid {

// The liquids as particles meet them. `stencil` is that of the kick which the awake ones have just had, or null.
Current current_of(const SceneDescription& scene, const Particles& awake, const SleepingPools& sleeping,
                   const Stencil* stencil, double span);

}  // namespace kiln::liquid
