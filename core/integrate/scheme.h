#pragma once

#include "core/scene/scene.h"

namespace kiln {

struct Scheme {
  Integrator integrator = Integrator::kRk45;
  double tolerance = 0;  // of RK45
};

}  // namespace kiln
