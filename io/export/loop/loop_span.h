// Which samples of a shot make each sample of its loop.
#pragma once

#include <vector>

#include "core/scene/timing.h"

namespace kiln {

// The loop's first samples fade from the shot's end, its tail, into its start, its head. The others are the shot's own.
// So the loop's first sample and its last are the same one of the shot.
struct LoopSpan {
  Timing timing;             // of the loop
  std::int64_t overlap = 0;  // the sample at which the head has taken over; 0 if nothing loops

  // Of a shot with this timing, less its last `seconds`. Throws InputError unless it is long enough.
  static LoopSpan cut_from(Timing timing, double seconds);
  // The same, from the timing that is left.
  static LoopSpan leaving(const Timing& timing, std::optional<double> seconds);

  std::int64_t last() const { return sample_count(timing) - 1; }

  // It starts and ends level, so no speed jumps.
  double head_share(std::int64_t sample) const {
    const double t = static_cast<double>(sample) / static_cast<double>(overlap);
    return t * t * (3 - 2 * t);
  }
  double share_rate(std::int64_t sample) const;  // in a second of the physics clock

  // `value_at` a time on the physics clock, for each sample of the loop. `mix` takes a tail, a head and the head's
  // share.
  template <class ValueAt, class Mix>
  auto sampled(const ValueAt& value_at, Mix mix) const {
    std::vector<decltype(value_at(0.0))> values;
    const auto at = [&](std::int64_t sample) { return value_at(sample_time(timing, sample).simulation_time); };
    for (std::int64_t sample = 0; sample <= last(); ++sample) {
      values.push_back(sample < overlap ? mix(at(last() + sample), at(sample), head_share(sample)) : at(sample));
    }
    return values;
  }
};

}  // namespace kiln
