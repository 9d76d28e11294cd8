// What the narrow phase is asked, and what it says besides the contacts.
#pragma once

#include "core/collision/collider.h"
#include "core/collision/sweep.h"

namespace kiln {

struct ContactQuery {
  double dt = 0;      // how far to look ahead
  double margin = 0;  // find what is within this of touching, beyond the expected motion
  SweepLimits limits;
  double sag = 0;              // how much nearer gravity can bring the bodies in that time
  double search_distance = 0;  // the part of the margin that nothing is expected to use up
  Vec3 up = kUnitY;            // of the scene
};

struct Proximity {
  bool near = false;     // they may come within the margin, which they can with no contacts
  double least_gap = 0;  // they are no nearer than this now
};

}  // namespace kiln
