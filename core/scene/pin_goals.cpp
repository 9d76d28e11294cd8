#include "core/scene/pin_goals.h"

namespace kiln {

Pose pose_between(std::span<const Key> keys, double time) {
  const auto next = std::ranges::upper_bound(keys, time, {}, &Key::time);
  if (next == keys.begin()) return next->pose;
  const Key& last = *(next - 1);
  if (next == keys.end()) return last.pose;
  const double share = (time - last.time) / (next->time - last.time);
  return {last.pose.position + (next->pose.position - last.pose.position) * share,
          slerp(last.pose.rotation, next->pose.rotation, share)};
}

Mat3 triangle_axes(const Mat3& corners) {
  const Vec3 x = normalized_or(corners.y - corners.x, kUnitX);
  const Vec3 z = normalized_or(cross(x, corners.z - corners.x), perpendicular(x));
  return {x, cross(z, x), z};
}

Mat3 corners_at(const MeshAnimation& animation, const Triangle& triangle, double time) {
  const auto corners = [&](std::size_t sample) {
    const std::vector<Vec3>& vertices = animation.vertices[sample];
    return Mat3{vertices[triangle[0]], vertices[triangle[1]], vertices[triangle[2]]};
  };
  const std::vector<double>& times = animation.times;
  const std::size_t next = std::ranges::upper_bound(times, time) - times.begin();
  const Mat3 last = corners(next == 0 ? 0 : next - 1);
  if (next == 0 || next == times.size()) return last;
  return last + (corners(next) - last) * ((time - times[next - 1]) / (times[next] - times[next - 1]));
}

Pose goal_at(const SurfaceGoals& goals, std::size_t index, double time) {
  const SurfaceGoals::Place& place = goals.places[index];
  const Mat3 corners = corners_at(*goals.animation, place.corners, time), axes = triangle_axes(corners);
  return goals.pose * Pose{corners * place.weights + axes * place.offset, to_quat(axes)};
}

}  // namespace kiln
