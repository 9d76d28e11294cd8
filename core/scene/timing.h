// When frames are taken. Nothing here changes the simulated motion, which has its own clock: that clock starts at 0,
// reads pre_roll at start_frame, and then runs at time_scale times the speed of playback.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace kiln {

struct FrameRate {
  double frames = 25, seconds = 1;  // kept apart, so that 24000/1001 stays exact

  constexpr double per_second() const { return frames / seconds; }
  constexpr bool operator==(const FrameRate&) const = default;
};

// Both ends are included.
struct FrameRange {
  std::int64_t first = 0, last = 0;

  constexpr bool operator==(const FrameRange&) const = default;
};

struct Timing {
  FrameRate fps;
  double duration = 5;  // s of playback, from start_frame
  std::int64_t start_frame = 1;
  double pre_roll = 0;                 // s on the physics clock that are simulated before start_frame
  double time_scale = 1;               // simulated seconds in a second of playback: 0.25 is slow motion
  std::int64_t samples_per_frame = 1;  // evenly spaced
  std::optional<FrameRange> range;     // the part of the shot that is written, if not all

  constexpr bool operator==(const Timing&) const = default;
};

struct SampleTime {
  double frame = 0;            // the artist's frame number; fractional for a sub-frame sample
  double time = 0;             // s of playback since start_frame
  double simulation_time = 0;  // s on the physics clock
};

// The frames that a bake writes: its range, or else the whole shot.
FrameRange written_frames(const Timing& timing);

// The samples that a bake writes, in rising order of time.
std::int64_t sample_count(const Timing& timing);
SampleTime sample_time(const Timing& timing, std::int64_t sample);

// The time on the physics clock at which a frame is sampled. It may have a fraction, and lie outside the shot.
double time_of_frame(const Timing& timing, double frame);

// The same shot with only `range` written. Throws InputError unless `range` lies within written_frames(timing).
Timing narrowed(const Timing& timing, const FrameRange& range);

// "1001-1050", "1001:1050" or "1001". Nothing if the text is none of these.
std::optional<FrameRange> parse_frame_range(std::string_view text);

}  // namespace kiln
