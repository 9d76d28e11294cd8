#include "core/particles/obstacle_motion.h"

namespace kiln {

Pose pose_during(const Obstacle& obstacle, double share) {
  const Pose &from = obstacle.from, &to = obstacle.to;
  if (share <= 0 || from == to) return from;
  return {from.position + (to.position - from.position) * share, slerp(from.rotation, to.rotation, share)};
}

ParticleFlight carried_at(const Obstacle& obstacle, const Vec3& local, double share, double dt) {
  const Pose pose = pose_during(obstacle, share);
  const Vec3 arm = rotate(pose.rotation, local);
  const Twist velocity = obstacle.own_move() * (1 / dt) + obstacle.curving * ((share - 0.5) * dt);
  return {pose.position + arm + obstacle.curving.at(arm) * (share * (share - 1) * dt * dt / 2), velocity.at(arm)};
}

double farthest_move(const Obstacle& obstacle, const Aabb& box, double dt) {
  if (!obstacle.moves) return 0;
  const Collider& collider = *obstacle.collider;
  const Vec3& middle = obstacle.from.position;
  const double arm = collider.planes.empty() ? collider.radius : length(max(box.high - middle, middle - box.low));
  double fastest = 0;
  for (const Vec3& velocity : collider.surface.vertex_velocities) fastest = std::max(fastest, length_squared(velocity));
  return length(obstacle.to.position - middle) + angle_between(obstacle.from.rotation, obstacle.to.rotation) * arm +
         (std::sqrt(fastest) + length(obstacle.surface_velocity)) * dt;
}

Mat3 anchor_axes(const Mat3& corners) {
  const Vec3 first = corners.y - corners.x, second = corners.z - corners.x, normal = cross(first, second);
  const bool has_area = length_squared(normal) > 1e-20 * length_squared(first) * length_squared(second);
  return has_area ? Mat3{first, second, normalized(normal)} : kIdentity;
}

Vec3 anchored_point(const Collider& collider, const ParticleAnchor& anchor, double seconds) {
  if (anchor.triangle == kNone) return anchor.coordinates;
  const Mat3 corners = corners_after(collider.surface, anchor.triangle, seconds);
  return corners.x + anchor_axes(corners) * anchor.coordinates;
}

ParticleFlight ride(const Obstacle& obstacle, const ParticleAnchor& anchor, double dt) {
  const Vec3 after = to_parent(obstacle.to, anchored_point(*obstacle.collider, anchor, dt));
  if (!obstacle.moves) return {after};
  return {after, (after - to_parent(obstacle.from, anchored_point(*obstacle.collider, anchor, 0))) / dt};
}

}  // namespace kiln
