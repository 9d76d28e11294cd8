#include "core/collision/rim.h"

namespace kiln {
namespace {

// The lowest point runs ever faster as the cap flattens, so somewhere the cap must be taken as flat. These are chosen,
// as a trade between following the end of a wobble and the substeps that it takes.
constexpr double kLeastTilt = 0.01;
constexpr double kMostTravel = 3;  // radians in a step

}  // namespace

Rim::Rim(const Convex& cylinder, const Vec3& outward, const Vec3& spin)
    : outward_(outward),
      spin_(spin),
      axis_(dot(cylinder.axes.y, outward) < 0 ? -cylinder.axes.y : cylinder.axes.y),
      spoke_(normalized_or(reject(outward, axis_), cylinder.axes.x)),
      centre_(cylinder.origin + axis_ * cylinder.half.y),
      radius_(cylinder.half.x),
      tilt_(length(cross(outward, axis_))) {}

bool Rim::stays_tilted(double dt, double margin, bool is_pressed) const {
  if (tilt_ < kLeastTilt || std::abs(precession()) * dt > kMostTravel) return false;
  const double falling = is_pressed ? 2 * std::abs(dot(spin_, cross(axis_, spoke_))) : length(reject(spin_, axis_));
  return tilt_ > falling * dt + margin / (2 * radius_);
}

bool Rim::is_lowest(const Vec3& point) const {
  constexpr double kSamePoint =
      1e-6;  // of the radius: far above rounding, and far below the spacing of a cap's samples
  return length_squared(point - centre_ - spoke_ * radius_) < square(kSamePoint * radius_);
}

}  // namespace kiln
