#include "core/scene/timing.h"

#include <cmath>
#include <string>

#include "core/base/error.h"
#include "core/text/text.h"

namespace kiln {
namespace {

// A duration that is a whole number of frames keeps its last frame, however the product rounds.
constexpr double kFrameRounding = 1e-6;

std::string describe(const FrameRange& range) {
  return std::to_string(range.first) + " to " + std::to_string(range.last);
}

// `frames` are counted from start_frame.
SampleTime sample_after(const Timing& timing, double frames) {
  const double time = frames * timing.fps.seconds / timing.fps.frames;
  return {static_cast<double>(timing.start_frame) + frames, time, timing.pre_roll + time * timing.time_scale};
}

}  // namespace

FrameRange written_frames(const Timing& timing) {
  const double frames = std::floor(timing.duration * timing.fps.per_second() + kFrameRounding);
  return timing.range.value_or(FrameRange{timing.start_frame, timing.start_frame + static_cast<std::int64_t>(frames)});
}

std::int64_t sample_count(const Timing& timing) {
  const FrameRange range = written_frames(timing);
  return (range.last - range.first) * timing.samples_per_frame + 1;
}

SampleTime sample_time(const Timing& timing, std::int64_t sample) {
  // Counted from start_frame, so that a frame has the same time in any range and with any number of samples.
  const std::int64_t skipped = (written_frames(timing).first - timing.start_frame) * timing.samples_per_frame;
  return sample_after(timing, static_cast<double>(skipped + sample) / static_cast<double>(timing.samples_per_frame));
}

double time_of_frame(const Timing& timing, double frame) {
  const double time = sample_after(timing, frame - static_cast<double>(timing.start_frame)).simulation_time;
  // The frame at which a pre-roll begins is at 0, however the sum rounds.
  return std::abs(time) < 1e-14 * timing.pre_roll ? 0 : time;
}

Timing narrowed(const Timing& timing, const FrameRange& range) {
  const FrameRange whole = written_frames(timing);
  if (range.first > range.last) {
    throw InputError("the frame range " + describe(range) + " runs backwards: give the first frame first");
  }
  if (range.first < whole.first || range.last > whole.last) {
    throw InputError("the frame range " + describe(range) + " is not within this shot: choose frames from " +
                     describe(whole));
  }
  Timing result = timing;
  result.range = range;
  return result;
}

std::optional<FrameRange> parse_frame_range(std::string_view text) {
  text = trimmed(text);
  const std::size_t dash = text.find_first_of("-:", 1);  // a dash at the very start is a sign
  const auto first = parse_number<std::int64_t>(trimmed(text.substr(0, dash)));
  const auto last = dash == std::string_view::npos ? first : parse_number<std::int64_t>(trimmed(text.substr(dash + 1)));
  return first && last ? std::optional(FrameRange{*first, *last}) : std::nullopt;
}

}  // namespace kiln
