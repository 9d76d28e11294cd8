#include "io/export/observer/light.h"

#include "core/base/error.h"
#include "core/math/elementary.h"
#include "core/text/text.h"

namespace kiln {
namespace {

constexpr double kDaylight = 6500;  // K

// Radiance over the cube of frequency is the same in every frame, so a black body at T is seen as one at D T. That
// holds both the shift and the searchlight effect. Daylight is taken for one, and Planck's law gives each primary's
// gain. Those span far more than a screen can show, so the brightest is cut to its cube root and the hue is kept.
Vec3 daylight_tint(double doppler) {
  constexpr double kSecondRadiationConstant = 1.438777e7;  // nm K
  constexpr Vec3 kWavelengths{610, 550, 465};              // nm
  constexpr double kLeastDoppler = 0.01;                   // which is black already
  Vec3 gains;
  for (int i = 0; i < 3; ++i) {
    const double energy = kSecondRadiationConstant / (kWavelengths[i] * kDaylight);
    gains[i] = (math::exp(energy) - 1) / (math::exp(energy / std::max(doppler, kLeastDoppler)) - 1);
  }
  return gains * (math::cbrt(max_component(gains)) / max_component(gains));
}

}  // namespace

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

Vec3 shifted_colour(const Vec3& colour, double doppler) {
  constexpr std::size_t kSteps = 1024;  // of D / (1 + D), so that D = 1 is one of them
  static const std::vector<Vec3> tints = [] {
    std::vector<Vec3> table{{}};
    for (std::size_t i = 1; i < kSteps; ++i) table.push_back(daylight_tint(1.0 * i / (kSteps - i)));
    return table;
  }();
  const double place = std::min(kSteps * doppler / (1 + doppler), kSteps - 1.0);
  const std::size_t below = std::min(static_cast<std::size_t>(place), kSteps - 2);
  const Vec3 shifted = times(colour, tints[below] + (tints[below + 1] - tints[below]) * (place - below));
  return shifted / std::max(max_component(shifted), 1.0);
}

Vec3 glowing(const Vec3& colour, double temperature) {
  constexpr double kFirstGlow = 800, kFullGlow = 1400;  // K
  if (temperature <= kFirstGlow) return colour;
  const Vec3 glow = shifted_colour(splat(1), temperature / kDaylight);
  return colour +
         (glow / max_component(glow) - colour) * std::min((temperature - kFirstGlow) / (kFullGlow - kFirstGlow), 1.0);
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
