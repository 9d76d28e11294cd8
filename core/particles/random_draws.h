// The random numbers of particles.
#pragma once

#include <utility>

#include "core/base/random.h"
#include "core/scene/particles.h"

namespace kiln {

// Successive draws for one particle on one occasion, such as its birth or a step.
class ParticleDraws {
 public:
  static constexpr std::int64_t kAtBirth = -1, kForEddies = -2, kForDebris = -3, kForChurns = -4;
  static constexpr std::int64_t kAtRebirth = -5;  // and those below it, for the tries after the first

  ParticleDraws(std::uint64_t seed, std::uint64_t particle, std::int64_t step)
      : stream_(seed ^ scramble(static_cast<std::uint64_t>(step)), particle) {}

  double unit() { return stream_.between(0, 1); }

  // It takes one draw whatever the range, so that a change to one range leaves the other values alone.
  double within(const ParticleRange& range) {
    const double share = unit();
    return range.low == range.high ? range.low : range.low + (range.high - range.low) * share;
  }

  Vec3 in_unit_cube() { return {unit(), unit(), unit()}; }  // braces are evaluated in order
  Vec3 gaussian() { return {normal(), normal(), normal()}; }
  Vec3 direction() { return normalized_or(gaussian(), kUnitX); }

 private:
  // The polar method, which gives two at a time: Marsaglia and Bray 1964, "A Convenient Method for Generating Normal
  // Variables".
  double normal() {
    if (std::exchange(has_spare_, false)) return spare_;
    while (true) {
      const double x = stream_.between(-1, 1), y = stream_.between(-1, 1), squared = x * x + y * y;
      if (squared >= 1 || squared == 0) continue;
      const double scale = std::sqrt(-2 * math::log(squared) / squared);
      spare_ = y * scale;
      has_spare_ = true;
      return x * scale;
    }
  }

  RandomStream stream_;
  double spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace kiln
