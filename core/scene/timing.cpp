#include "core/scene/timing.h"

#include <cmath>

namespace kiln {

std::int64_t sample_count(const Timing& timing) {
  return static_cast<std::int64_t>(std::floor(timing.duration * timing.fps.per_second() + 1e-6)) + 1;
}

SampleTime sample_time(const Timing& timing, std::int64_t sample) {
  const double time = static_cast<double>(sample) * timing.fps.seconds / timing.fps.frames;
  return {static_cast<double>(timing.start_frame + sample), time, time};
}

}  // namespace kiln
