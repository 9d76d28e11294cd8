// The limits, friction, spring and motor on one of a joint's freedoms.
#pragma once

#include "io/scene/scene_context.h"

namespace kiln {

inline constexpr double kRadiansInDegree = kPi / 180;

struct FreedomKind {
  bool is_turn = false;  // written in degrees and newton metres
  double placed = 0;     // its value at time 0
};

inline constexpr FreedomKind kTurning{.is_turn = true}, kSliding{};

// [min, max], or an object with either or both.
Freedom read_limits(const JsonValue& value, const FreedomKind& kind);

// Reads "limits", "friction", "spring" and "motor", and leaves the object's other keys to the caller.
Freedom read_freedom(const JsonValue& object, const FreedomKind& kind, SceneContext& context);

// "locked", "free", or an object with those four keys alone.
Freedom read_named_freedom(const JsonValue& value, const FreedomKind& kind, SceneContext& context);

bool has_freedom_keys(const JsonValue& object);

}  // namespace kiln
