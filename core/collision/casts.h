// Ray casts and shape casts against one placed collider, for queries from outside the engine.
#pragma once

#include <optional>

#include "core/collision/collider.h"

namespace kiln {

struct CastHit {
  double distance = 0;  // along the unit direction
  Vec3 point, normal;   // on the target's surface, and out of it
};

// Where the ray first enters the target within `reach`. It passes out of a solid that it starts in.
std::optional<CastHit> cast_ray(const Placement& target, const Vec3& origin, const Vec3& direction, double reach);

// Where `moving`, which has no planes, first touches the target as it travels without turning. What it touches at the
// start counts only if it moves toward it.
std::optional<CastHit> cast_shape(const Placement& target, const Placement& moving, const Vec3& direction,
                                  double reach);

}  // namespace kiln
