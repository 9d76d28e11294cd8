// Where bodies must be, and the changes that take them there.
#pragma once

#include <optional>
#include <vector>

#include "core/base/ids.h"
#include "core/math/pose.h"
#include "core/math/twist.h"

namespace kiln {

struct Target {
  BodyId body = kNone;
  double time = 0;               // s on the physics clock
  std::optional<Vec3> position;  // of the pivot
  std::optional<Quat> rotation;
  std::optional<Vec3> top;  // in place of a rotation: the body's own direction that must point along `up`
  Vec3 up;
  double within = 0, within_angle = 0;  // a length, and radians
  double leeway = 0;                    // the largest change, as a share of the speed that it changes
  bool any_height = false;
  bool may_change_start = true;
};

// A change of a body's velocity at the moment of its start or of an impact. What is glued to it changes with it.
struct Nudge {
  double time = 0;
  BodyId body = kNone;
  Twist change;
  // The rest is for the report.
  bool is_start = false;
  BodyId other = kNone;  // that it struck
  double share = 0;      // of the speed
};

struct TargetMiss {
  Vec3 offset;  // from the mark to the body
  Vec3 turn;    // the same as a rotation vector
  bool is_absent = false;

  bool operator==(const TargetMiss&) const = default;
};

struct TargetResult {
  TargetMiss undirected, planned, baked;  // with no nudges; in the search; and in the bake, which has subsystems too
  int chances = 0;                        // the starts and impacts that could be changed
};

// The answer of a search.
struct Steering {
  std::vector<Nudge> nudges;          // by time
  std::vector<TargetResult> results;  // by target
};

// Up to 1, the target is met.
inline double miss_ratio(const Target& target, const TargetMiss& miss) {
  if (miss.is_absent) return kInfinity;
  return std::max(length(miss.offset) / target.within, length(miss.turn) / target.within_angle);
}

}  // namespace kiln
