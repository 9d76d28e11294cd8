// A drive is whatever imposes a speed: a keyframed body at a contact or at the end of a joint, or a motor. To the
// solver it is infinitely strong, so one that is blocked leaves no solution. This finds such a conflict, and makes the
// drive give way: a keyframed body overlaps what it presses, a motor stalls, and a joint lets its keyed end go on
// alone.
//
// A step that shows strain is only suspect. What decides is the test of blockage.h, which is the same at every size.
#pragma once

#include "core/rigid/drives/blockage.h"

namespace kiln {

// Holds scratch memory only, from `begin` to `finish`.
class DriveGuard {
 public:
  // Before a step. If the island has no drive, the other calls do nothing.
  void begin(const Island& island);

  // In each attempt at the step, once overlaps are removed and joints are closed.
  void begin_substeps(Island& island, ContactProblem& problem);

  // After each substep. Returns whether a drive was blocked and now gives way. The step must then be taken again.
  bool find_conflict(Island& island, ContactProblem& problem);
  void rewind(Island& island) const;

  // After the step: logs the joints that stalled, and gives their strength back to those that are free again.
  void finish(Island& island) const;

 private:
  void retry_crushes(Island& island, ContactProblem& problem);
  void stall(const Island& island, const BlockedJoint& blocked);

  bool is_driven_ = false, is_repeat_ = false;
  bool forces_glue_ = false;  // a drive was blocked in an island with glue, which is given the chance to break first
  double substep_start_ = 0, top_speed_ = 0;  // as of the start of the substep
  BlockageTest test_;
  Blockage overreach_;
  std::vector<StalledJoint> stalled_;
  // As the step began, but for the stalls.
  std::vector<BodyState> bodies_;
  std::vector<IslandJoint> joints_;
  std::vector<Vec3> joint_forces_;
};

}  // namespace kiln
