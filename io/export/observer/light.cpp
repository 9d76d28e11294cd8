#include "io/export/observer/light.h"

#include "core/base/error.h"
#include "core/math/elementary.h"
#include "core/text/text.h"

namespace kiln {

Eye::Eye(double light_speed, const Emission& observer)
    : c_(light_speed), at_(observer), beta_(observer.velocity / c_), gamma_(1 / clock_rate(beta_)) {}

bool Eye::has_seen_all(const Aabb& box, double sent) const {
  const Vec3 farthest = max(abs(box.low - at_.position), abs(box.high - at_.position));
  return sent + (box == Aabb{} ? 0 : length(farthest) / c_) < at_.time;
}

bool Eye::has_seen_none(const Aabb& box, double sent) const {
  return box == Aabb{} || sent + std::sqrt(distance_squared(box, at_.position)) / c_ > at_.time;
}

// The light's path d solves |r - beta d| = d, where r is the way to where the point would be now.
Emission Eye::emission_on_line(const Emission& known) const {
  const Vec3 now = known.position + known.velocity * (at_.time - known.time);
  const Vec3 r = now - at_.position, beta = known.velocity / c_;
  const double along = dot(r, beta), slack = square(clock_rate(beta));
  const double delay = (std::sqrt(square(along) + slack * length_squared(r)) - along) / slack / c_;
  return {now - known.velocity * delay, known.velocity, at_.time - delay};
}

// The Lorentz boost of an event on the past light cone, which is |r| / c ago.
Vec3 Eye::seen_position(const Vec3& emitted_at) const {
  const Vec3 r = emitted_at - at_.position;
  return r + beta_ * (gamma_ * (gamma_ / (gamma_ + 1) * dot(beta_, r) + length(r)));
}

Vec3 Eye::seen_velocity(const Vec3& velocity) const {
  const double along = dot(beta_, velocity);
  return (velocity / gamma_ - at_.velocity + beta_ * (gamma_ / (gamma_ + 1) * along)) / (1 - along / c_);
}

double Eye::doppler(const Emission& source) const {
  constexpr double kLeast = 1e-16;
  const Vec3 towards = normalized_or(source.position - at_.position, {}), beta = source.velocity / c_;
  return gamma_ * (1 + dot(beta_, towards)) * clock_rate(beta) / std::max(1 + dot(beta, towards), kLeast);
}

// Radiance over the cube of frequency is the same in every frame, so a black body at T is seen as one at D T. That
// holds both the shift and the searchlight effect. Daylight is taken for one, and Planck's law gives each primary's
// gain. Those span far more than a screen can show, so the brightest is cut to its cube root and the hue is kept.
Vec3 shifted_colour(const Vec3& colour, double doppler) {
  constexpr double kSecondRadiationConstant = 1.438777e7, kDaylight = 6500;  // nm K, and K
  constexpr Vec3 kWavelengths{610, 550, 465};                                // nm
  constexpr double kLeastDoppler = 0.01, kMostDoppler = 1e6;                 // black below, and one hue above
  const auto photons = [&](double factor) {
    Vec3 counts;
    for (int i = 0; i < 3; ++i)
      counts[i] = 1 / (math::exp(kSecondRadiationConstant / (kWavelengths[i] * kDaylight * factor)) - 1);
    return counts;
  };
  static const Vec3 at_rest = photons(1);
  const Vec3 gains = over(photons(std::clamp(doppler, kLeastDoppler, kMostDoppler)), at_rest);
  const double brightest = max_component(gains);
  const Vec3 shifted = times(colour, gains) * (math::cbrt(brightest) / brightest);
  return shifted / std::max(max_component(shifted), 1.0);
}

void LightPace::check(const Vec3& velocity, const std::string& name, std::int64_t sample) const {
  if (length(velocity) < speed) return;
  const std::string unit = " " + std::string(symbol_of(shot->unit)) + "/s";
  throw InputError(in_quotes(name) + " reaches the speed of light at frame " +
                   rounded_text(sample_time(shot->timing, sample).frame, 10) + " of the bake: it moves at " +
                   rounded_text(length(velocity), 6) + unit + ", and light at " + number_text(speed) + unit +
                   "; raise --light-speed, or slow it down");
}

}  // namespace kiln
