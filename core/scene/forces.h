// Springs and forces, as a scene describes them.
#pragma once

#include "core/base/ids.h"
#include "core/math/vec3.h"

namespace kiln {

struct SpringDescription {
  BodyId a = kNone, b = kNone;  // b may be kNone, the world
  Vec3 anchor_a, anchor_b;      // in the world, with the bodies where the scene places them at time 0
  double rest_length = 0;
  double stiffness = 0;  // kg/s^2, which is N/m
  double damping = 0;    // kg/s
};

struct ForceDescription {};

}  // namespace kiln
