#pragma once

#include <vector>

#include "core/base/ids.h"

namespace kiln {

// What a scene asks of settling. A bake takes no notice of it.
struct SettleSettings {
  std::vector<BodyId> locked;   // rising: dynamic bodies that are held where they start
  double rest_offset = 0;       // every dynamic body is settled as if it were this much thicker all round
  double stability_margin = 0;  // degrees by which gravity may lean with nothing moving
  double moved_far = 0;         // a body that ends farther than this from its place in the scene is listed; 0 is 1 m
};

}  // namespace kiln
