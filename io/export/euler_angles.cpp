#include "io/export/euler_angles.h"

namespace kiln {
namespace {

// Nearer to gimbal lock than this, rounding decides how a turn is shared between the first and the last axis.
constexpr double kLocked = 1e-8;

double degrees_of(double y, double x) { return math::atan2(y, x) * (180 / kPi); }

Vec3 unwrapped(Vec3 angles, const Vec3& near) {
  for (int i = 0; i < 3; ++i) angles[i] += 360 * std::round((near[i] - angles[i]) / 360);
  return angles;
}

// For angles (a, b, c) about x, then y, then z, multiplying out the three quaternions gives
//   (w + y, x - z) = sqrt(2) sin(b/2 + 45) (cos, sin)((a - c) / 2)
//   (w - y, x + z) = sqrt(2) cos(b/2 + 45) (cos, sin)((a + c) / 2)
// which stays accurate right up to gimbal lock, where one of the two lines vanishes.
Vec3 nearest_xyz(const Quat& q, const Vec3& previous) {
  const double upper = std::sqrt(square(q.w + q.y) + square(q.x - q.z));
  const double lower = std::sqrt(square(q.w - q.y) + square(q.x + q.z));
  double half_difference = degrees_of(q.x - q.z, q.w + q.y), half_sum = degrees_of(q.x + q.z, q.w - q.y);
  // Locked, the last angle holds still.
  if (upper < kLocked) half_difference = half_sum - previous.z;
  if (lower < kLocked) half_sum = half_difference + previous.z;
  const double sine = 2 * (q.w * q.y - q.x * q.z);  // of b
  const Vec3 angles{half_sum + half_difference, degrees_of(sine, upper * lower), half_sum - half_difference};
  const Vec3 direct = unwrapped(angles, previous);
  const Vec3 over_the_pole = unwrapped({angles.x + 180, 180 - angles.y, angles.z + 180}, previous);
  return length(direct - previous) <= length(over_the_pole - previous) ? direct : over_the_pole;
}

}  // namespace

Vec3 nearest_euler_angles(const Quat& rotation, const RotationOrder& order, const Vec3& previous) {
  // Renaming the axes turns any order into xyz. If that mirrors space, every turn changes its sense.
  const double sense = (order[0] + 1) % 3 == order[1] ? 1 : -1;
  const auto renamed = [&](const Vec3& v) { return Vec3{v[order[0]], v[order[1]], v[order[2]]} * sense; };
  const Vec3 in_order = nearest_xyz(make_quat(renamed(rotation.vector()), rotation.w), renamed(previous));
  Vec3 angles;
  for (int i = 0; i < 3; ++i) angles[order[i]] = in_order[i] * sense + 0.0;  // adding 0 turns -0 into 0
  return angles;
}

}  // namespace kiln
