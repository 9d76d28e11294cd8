// When frames are taken. Nothing here changes the simulated motion, which has its own clock.
#pragma once

#include <cstdint>

namespace kiln {

struct FrameRate {
  double frames = 25, seconds = 1;  // kept apart, so that 24000/1001 stays exact

  constexpr double per_second() const { return frames / seconds; }
};

struct Timing {
  FrameRate fps;
  double duration = 5;  // s
  std::int64_t start_frame = 1;
};

struct SampleTime {
  double frame = 0;            // the artist's frame number; fractional for a sub-frame sample
  double time = 0;             // s of playback since start_frame
  double simulation_time = 0;  // s on the physics clock
};

// The samples that a bake writes, in rising order of time.
std::int64_t sample_count(const Timing& timing);
SampleTime sample_time(const Timing& timing, std::int64_t sample);

}  // namespace kiln
