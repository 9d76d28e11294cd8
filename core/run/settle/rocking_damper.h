// Ideal round bodies rock for ever, and a wedged block swings. Settling only looks for where they would end, so unlike
// a bake it may take their energy.
#pragma once

#include "core/world/world.h"

namespace kiln {

class RockingDamper {
 public:
  // Damps the spin of each supported body that has long been wedged, or slow and not gaining speed. Call it after each
  // step.
  void damp(const Model& model, State& state);

 private:
  struct Calm {
    double seconds = 0;     // for which the body has been slow
    double peak_speed = 0;  // in that time
  };

  std::vector<Calm> calms_;  // by body
};

}  // namespace kiln
