#pragma once

#include <tuple>

#include "core/base/ids.h"
#include "core/math/twist.h"

namespace kiln {

// One row of a contact or a joint between two rigid bodies. With these a subsystem can tell a board that lies on the
// floor from one that is free to move.
struct BodyConstraint {
  BodyId a = kNone, b = kNone;
  std::uint32_t joint = kNone, row = 0;  // the row counts from 0 in each joint, and in the contacts of each pair

  Twist on_a, on_b;   // the Jacobian: the force and torque of a unit load
  Vec3 arm_a, arm_b;  // of a joint, from the centres of mass
  double load = 0;    // in the step that the bodies have just taken
  double least = -kInfinity, most = kInfinity;
  double gap = 0;       // that must close before it bears anything; for friction, the slip in the step
  double friction = 0;  // of the two rows that follow a normal row: together they bear at most this times its load

  auto place() const { return std::tie(a, b, joint, row); }
};

}  // namespace kiln
