#include "core/math/quat.h"

namespace kiln {

Quat to_quat(const Mat3& rotation) {
  const Mat3& m = rotation;
  // Each candidate is the quaternion times four of one component. A large one is well conditioned (Shepperd 1978,
  // "Quaternion from Rotation Matrix").
  const double trace = m.x.x + m.y.y + m.z.z;
  if (trace > 0) return normalized(Quat{m.y.z - m.z.y, m.z.x - m.x.z, m.x.y - m.y.x, 1 + trace});
  switch (largest_axis({m.x.x, m.y.y, m.z.z})) {
    case 0: return normalized(Quat{1 + 2 * m.x.x - trace, m.x.y + m.y.x, m.x.z + m.z.x, m.y.z - m.z.y});
    case 1: return normalized(Quat{m.x.y + m.y.x, 1 + 2 * m.y.y - trace, m.y.z + m.z.y, m.z.x - m.x.z});
    default: return normalized(Quat{m.x.z + m.z.x, m.y.z + m.z.y, 1 + 2 * m.z.z - trace, m.x.y - m.y.x});
  }
}

Quat about_axis(const Vec3& unit_axis, double radians) {
  return make_quat(unit_axis * math::sin(radians / 2), math::cos(radians / 2));
}

Quat about_axis_degrees(const Vec3& unit_axis, double degrees) {
  return make_quat(unit_axis * math::sin_pi(degrees / 360), math::cos_pi(degrees / 360));
}

Quat rotation_between(const Vec3& unit_from, const Vec3& unit_to) {
  const Vec3 halfway = unit_from + unit_to;
  if (length_squared(halfway) < 1e-24) return make_quat(perpendicular(unit_from), 0);
  return normalized(make_quat(cross(unit_from, halfway), length_squared(halfway) / 2));
}

Vec3 to_rotation_vector(const Quat& q) {
  const Vec3 v = q.w < 0 ? -q.vector() : q.vector();
  const double sine = length(v);
  return sine > 0 ? v * (2 * math::atan2(sine, std::abs(q.w)) / sine) : Vec3{};
}

}  // namespace kiln
