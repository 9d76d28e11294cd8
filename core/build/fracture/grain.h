#pragma once

#include "core/math/mat3.h"

namespace kiln {

// Wood breaks as stone would in a space that is squeezed along its fibres.
struct WoodGrain {
  Vec3 direction = kUnitX;  // unit
  double elongation = 1;

  // Both are symmetric, so each also carries the normals of what the other maps.
  Mat3 squeeze() const { return kIdentity + outer(direction, direction) * (1 / elongation - 1); }
  Mat3 stretch() const { return kIdentity + outer(direction, direction) * (elongation - 1); }
};

}  // namespace kiln
