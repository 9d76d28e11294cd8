#pragma once

#include "core/math/quat.h"

namespace kiln {

// Takes points from a local frame to its parent's: rotate, then move.
struct Pose {
  Vec3 position;
  Quat rotation;

  constexpr bool operator==(const Pose&) const = default;
};

constexpr Vec3 to_parent(const Pose& pose, const Vec3& point) { return pose.position + rotate(pose.rotation, point); }
constexpr Vec3 to_local(const Pose& pose, const Vec3& point) { return unrotate(pose.rotation, point - pose.position); }
constexpr Pose operator*(const Pose& parent, const Pose& child) {
  return {to_parent(parent, child.position), parent.rotation * child.rotation};
}
constexpr Pose inverse(const Pose& pose) { return {-unrotate(pose.rotation, pose.position), conjugate(pose.rotation)}; }

}  // namespace kiln
