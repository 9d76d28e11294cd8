#include "core/collision/rim.h"

namespace kiln {
namespace {

// The lowest point runs ever faster as the cap flattens, so somewhere the cap must be taken as flat. These are chosen,
// as a trade between following the end of a wobble and the substeps that it takes.
constexpr double kLeastTilt = 0.01;
constexpr double kMostTravel = 3;  // radians in a step

// A cone that lies on its side is taken to roll on its wider rim.
double lower_side(const Convex& cylinder, const Vec3& outward) {
  const bool lies = cylinder.tapers() && !faces_with_cap(cylinder, outward);
  return lies ? cylinder.half.z - cylinder.half.x : dot(cylinder.axes.y, outward);
}

}  // namespace

Rim::Rim(const Convex& cylinder, const Vec3& outward, const Vec3& spin)
    : outward_(outward),
      spin_(spin),
      axis_(lower_side(cylinder, outward) < 0 ? -cylinder.axes.y : cylinder.axes.y),
      spoke_(normalized_or(reject(outward, axis_), cylinder.axes.x)),
      centre_(cylinder.origin + axis_ * cylinder.half.y),
      radius_(cylinder.rim_radius(dot(axis_, cylinder.axes.y))),
      taper_((radius_ - cylinder.rim_radius(-dot(axis_, cylinder.axes.y))) / (2 * cylinder.half.y)),
      tilt_(length(cross(outward, axis_))),
      faces_with_cap_(kiln::faces_with_cap(cylinder, outward)) {}

Vec3 Rim::travel(const Vec3& point) const {
  const double radius = radius_ + taper_ * dot(point - centre_, axis_);
  return cross(axis_, spoke_) * (radius * (precession() - dot(spin_, axis_)));
}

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
