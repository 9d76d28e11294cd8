#include "io/export/loop/loop_span.h"

#include <cmath>

#include "core/base/error.h"
#include "core/text/text.h"

namespace kiln {
namespace {

double whole_frames(double seconds, const Timing& timing) { return std::round(seconds * timing.fps.per_second()); }

}  // namespace

LoopSpan LoopSpan::cut_from(Timing timing, double seconds) {
  const auto [first, last] = written_frames(timing);
  const double fps = timing.fps.per_second(), frames = whole_frames(seconds, timing);
  const std::string lead = "--loop " + number_text(seconds) + ": ";
  if (frames < 1) throw InputError(lead + "this is less than a frame; use " + rounded_text(1 / fps) + " or more");
  if (2 * frames > static_cast<double>(last - first)) {
    throw InputError(lead + "the shot must be at least twice as long as the blend, and lasts " +
                     rounded_text(static_cast<double>(last - first) / fps) + " s; blend less, or bake longer");
  }
  const std::int64_t end = last - std::llround(frames);
  if (timing.range) timing.range->last = end;
  timing.duration = static_cast<double>(end - timing.start_frame) / fps;
  return leaving(timing, seconds);
}

LoopSpan LoopSpan::leaving(const Timing& timing, std::optional<double> seconds) {
  return {timing, std::llround(whole_frames(seconds.value_or(0), timing)) * timing.samples_per_frame};
}

double LoopSpan::share_rate(std::int64_t sample) const {
  const double t = static_cast<double>(sample) / static_cast<double>(overlap);
  return 6 * t * (1 - t) / (sample_time(timing, overlap).simulation_time - sample_time(timing, 0).simulation_time);
}

}  // namespace kiln
