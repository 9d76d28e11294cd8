#pragma once

#include "core/math/quat.h"
#include "io/export/options.h"

namespace kiln {

// The angles in degrees about the fixed x, y and z axes that make `rotation` when they are applied in `order`. Of
// the many such sets this is the one nearest to `previous`, so a curve made with it never flips or wraps.
Vec3 nearest_euler_angles(const Quat& rotation, const RotationOrder& order, const Vec3& previous);

}  // namespace kiln
