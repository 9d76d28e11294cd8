#pragma once

#include "core/math/pose.h"
#include "core/math/twist.h"

namespace kiln {

// The state of a body's principal frame, which is at its centre of mass and along its axes of inertia.
struct Motion {
  Pose pose;
  Twist velocity;
};

}  // namespace kiln
