#pragma once

#include <array>

#include "core/math/aabb.h"

namespace kiln {

inline constexpr Vec3 kAskew{0.5381637, 0.7129453, 0.4495171};  // in no plane that a modeller would choose

struct RayHit {
  double distance = 0;  // in lengths of the ray's direction
  // 1 where the ray leaves through the triangle's front, -1 where it enters, and 0 if it misses. Over a closed mesh,
  // the steps add up to the winding number of the ray's origin.
  int step = 0;
};

struct Ray {
  static constexpr double kTiny = 1e-100;

  Ray(const Vec3& from, const Vec3& along) : origin(from), direction(along) {
    for (int axis = 0; axis < 3; ++axis)
      slowness[axis] = std::abs(along[axis]) > kTiny ? 1 / along[axis] : 1 / square(kTiny);
  }

  Vec3 origin, direction;
  Vec3 slowness;  // 1 over the direction, and finite

  bool meets(const Aabb& box, double reach = kInfinity) const {
    // The margin keeps a ray that runs within a side of the box.
    const Vec3 first = times(box.low - origin - splat(kTiny), slowness);
    const Vec3 last = times(box.high - origin + splat(kTiny), slowness);
    return std::max(0.0, max_component(min(first, last))) <= std::min(reach, min_component(max(first, last)));
  }

  // A ray through an edge hits just one of the two triangles that share it.
  RayHit hit(const std::array<Vec3, 3>& triangle) const {
    int sum = 0;
    for (int i = 0; i < 3; ++i) {
      const Vec3& to = triangle[(i + 1) % 3];
      double side = dot(direction, cross(triangle[i] - origin, to - origin));
      if (side == 0) side = dot(direction, cross(to - triangle[i], kAskew));  // as if the origin were moved a little
      sum += side > 0 ? 1 : -1;
    }
    if (sum / 3 == 0) return {};
    const Vec3 normal = cross(triangle[1] - triangle[0], triangle[2] - triangle[0]);
    const double distance = dot(triangle[0] - origin, normal) / dot(direction, normal);
    return distance > 0 && distance < kInfinity ? RayHit{distance, sum / 3} : RayHit{};
  }
};

}  // namespace kiln
