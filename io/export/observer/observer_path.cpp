#include "io/export/observer/observer_path.h"

namespace kiln {

// The integral of 1 / gamma over so many seconds from a sample, by Gauss and Legendre's rule of five points.
double ObserverPath::elapsed(std::int64_t sample, double seconds) const {
  constexpr double kNodes[] = {-0.906179845938664, -0.5384693101056831, 0, 0.5384693101056831, 0.906179845938664};
  constexpr double kWeights[] = {0.23692688505618908, 0.47862867049936647, 0.5688888888888889, 0.47862867049936647,
                                 0.23692688505618908};
  double sum = 0;
  for (std::size_t i = 0; i < std::size(kNodes); ++i)
    sum += kWeights[i] * clock_rate(body_.pivot_at(sample, seconds * (1 + kNodes[i]) / 2).velocity / pace_.speed);
  return sum * seconds / 2;
}

void ObserverPath::add(const Frame& frame) {
  body_.add(frame);
  clock_.push_back(clock_.empty() ? 0 : clock_.back() + elapsed(samples() - 1, pace_.step));
}

Vec3 ObserverPath::heading() const {
  for (std::int64_t sample = 0; sample < samples(); ++sample) {
    const Vec3 velocity = body_.pivot_at(sample, 0).velocity;
    if (length_squared(velocity) > 0) return normalized(velocity);
  }
  return pace_.shot->up == UpAxis::kY ? Vec3{0, 0, -1} : kUnitY;
}

Eye ObserverPath::eye_at(double proper_time) const {
  constexpr int kHalvings = 50;
  const std::int64_t after = std::ranges::upper_bound(clock_, proper_time) - clock_.begin();
  const std::int64_t sample = std::max<std::int64_t>(std::min(after, samples() - 1) - 1, 0);
  double seconds = 0, span = samples() > 1 ? pace_.step : 0;
  for (int i = 0; i < kHalvings; ++i) {
    span /= 2;
    if (clock_[sample] + elapsed(sample, seconds + span) <= proper_time) seconds += span;
  }
  return {pace_.speed, body_.pivot_at(sample, seconds)};
}

}  // namespace kiln
