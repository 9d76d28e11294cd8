// What a program does to a world between two steps.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/collision/broad_phase.h"
#include "core/math/pose.h"
#include "core/math/twist.h"

namespace kiln {

enum class EditKind : std::uint8_t { kImpulse, kForce, kMove, kMotor, kPlace, kRemove, kCrack, kKick };

// In the engine's units. A crack only tells of a break, with its normal in `linear` and its impulse in angular.x.
// A kick adds to an awake body's velocity at once, where an impulse acts in the step that follows.
struct Edit {
  EditKind kind = EditKind::kImpulse;
  std::uint32_t subject = kNone;  // a body, or the joint of a motor
  std::uint32_t freedom = 0;      // of that joint; or the body across a crack
  std::int64_t steps = 1;         // in which a moved body or a motor reaches its goal
  Pose pose;                      // of the pivot: where the body is moved to, or placed
  Twist amount;                   // an impulse, a force or a placed body's velocity; in linear.x, a motor's value
  std::optional<Vec3> point;      // in the world, where an impulse strikes; by default the centre of mass
};

// All that was done to a world, by the step before which it was done. With the scene, it gives the same bits again.
struct EditLog {
  std::map<std::int64_t, std::vector<Edit>> edits;       // an entry's forces last until the next entry
  std::map<std::int64_t, std::vector<BodyPair>> passes;  // the pairs whose contacts were turned off for the step
  std::int64_t steps = 0;
};

}  // namespace kiln
