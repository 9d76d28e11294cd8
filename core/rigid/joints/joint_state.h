// What changes about a joint, and the working copy of one in an island.
#pragma once

#include "core/frame/frame.h"
#include "core/rigid/joints/joint_rows.h"

namespace kiln {

// A joint breaks by its load smoothed over this time, in seconds. A steady force counts as itself, and an impact as its
// impulse over this time, at any step rate. It is chosen as about the length of a real impact. It is part of what a
// break force means.
inline constexpr double kLoadSmoothing = 0.01;

struct JointState {
  JointMemory memory;
  Vec3 force, torque;  // on a, about the anchor, as last solved
  double smoothed_force = 0, smoothed_torque = 0;
  Stall keyed_end;            // its hold on an end that follows keys
  int articulation_wait = 0;  // steps before the assembly is next offered to RK45, which turned it down
  bool broken = false;
};

// What every step asks of a joint's description, which is large.
struct JointTraits {
  const Pivot* pivot = nullptr;  // see JointRows::pivot
  bool is_fixed = false, is_gear = false;
  bool has_freedoms = false, has_motor = false;
  bool can_break = false, collides = false;
  bool holds_to_world = false;  // it has no body b
};

struct IslandJoint {
  std::uint32_t index = 0;  // in the scene
  const JointDescription* description = nullptr;
  std::uint32_t node_a = kNone, node_b = kNone;  // kNone for an end that is not dynamic
  std::uint32_t first = 0, count = 0;            // its blocks in the island's arrays
  double lever = 0;                              // the length at which a turn is compared with a shift
  JointTraits traits;
  JointState state;

  // As of the last time that its rows were made.
  JointRows::Arms arms;
  double error = 0;  // the greatest, as a length

  // The body at its end that is not dynamic, or kNone.
  BodyId fixed_body() const {
    return node_a == kNone ? description->a : node_b == kNone && !traits.holds_to_world ? description->b : kNone;
  }
  bool can_break() const { return traits.can_break; }
};

}  // namespace kiln
