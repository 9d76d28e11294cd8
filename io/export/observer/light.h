// Special relativity for one moment of an observer. Places and velocities that go in are the world's, and times are
// seconds on the physics clock since the first sample.
#pragma once

#include "core/frame/shot.h"
#include "core/math/aabb.h"

namespace kiln {

// Where a point was, and how it moved, when the light that now arrives left it.
struct Emission {
  Vec3 position, velocity;
  double time = 0;
};

class Eye {
 public:
  Eye(double light_speed, const Emission& observer);

  double time() const { return at_.time; }

  // How long after now the light arrives that left a place at a time.
  double lateness(const Vec3& place, double sent) const { return sent + length(place - at_.position) / c_ - at_.time; }
  bool has_seen_all(const Aabb& box, double sent) const;
  bool has_seen_none(const Aabb& box, double sent) const;

  // Of a point that goes on in a straight line, before and after `known`.
  Emission emission_on_line(const Emission& known) const;

  // These are in the frame in which the observer rests at the origin.
  Vec3 seen_position(const Vec3& emitted_at) const;
  Vec3 seen_velocity(const Vec3& velocity) const;

  double doppler(const Emission& source) const;  // the frequency that is seen over the one that was sent

 private:
  double c_;
  Emission at_;
  Vec3 beta_;
  double gamma_;
};

// The rate of a clock that moves at beta times the speed of light: 1 / gamma.
inline double clock_rate(const Vec3& beta) {
  constexpr double kLeastSquare = 1e-16;  // what is interpolated between two slower samples may touch that speed
  return std::sqrt(std::max(1 - length_squared(beta), kLeastSquare));
}

// An offset within a thing that moves at beta, shortened along its way.
inline Vec3 contracted(const Vec3& offset, const Vec3& beta) {
  return offset - beta * (dot(beta, offset) / (1 + clock_rate(beta)));
}

// What a linear colour in daylight becomes at a Doppler factor. No part of it is above 1.
Vec3 shifted_colour(const Vec3& colour, double doppler);

// The same colour on something that is seen at this temperature, in kelvin. What is hot enough shows only its glow.
Vec3 glowing(const Vec3& colour, double temperature);

// How fast light is, and how far apart a shot's samples are.
struct LightPace {
  const Shot* shot = nullptr;
  double speed = 0;  // in the scene's unit, a second of the physics clock
  double step = 0;   // s

  double time_of(std::int64_t sample) const { return static_cast<double>(sample) * step; }

  // Throws InputError unless the velocity is slower than light.
  void check(const Vec3& velocity, const std::string& name, std::int64_t sample) const;
};

}  // namespace kiln
