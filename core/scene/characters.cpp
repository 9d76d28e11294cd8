#include "core/scene/characters.h"

namespace kiln {

ScaledPose scaled_pose(const Affine& transform) {
  const Mat3& axes = transform.linear;
  const double side = determinant(axes) < 0 ? -1 : 1;
  const Vec3 x = normalized_or(axes.x * side, kUnitX), y = normalized_or(reject(axes.y, x), perpendicular(x));
  const Vec3 z = cross(x, y);
  return {{transform.offset, normalized(to_quat({x, y, z}))}, {dot(x, axes.x), dot(y, axes.y), dot(z, axes.z)}};
}

}  // namespace kiln
