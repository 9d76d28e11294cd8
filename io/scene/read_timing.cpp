#include "io/scene/read_timing.h"

#include <charconv>

#include "io/base/text.h"
#include "io/scene/limits.h"

namespace kiln {
namespace {

constexpr Range kFpsRange{1e-3, 1e6};
constexpr std::int64_t kLargestFrame = 1'000'000'000;

// The positive number that `text` holds between any spaces, or else 0.
double positive_number_in(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  double value = 0;
  const bool whole_text =
      std::from_chars(text.data(), text.data() + text.size(), value).ptr == text.data() + text.size();
  return whole_text && value > 1 / kLargestNumber && value < kLargestNumber ? value : 0;
}

FrameRate read_frame_rate(const JsonValue& value) {
  if (!value.is_text()) return {value.number(kFpsRange), 1};
  const std::string_view text = value.text();
  const std::size_t slash = text.find('/');
  const FrameRate rate{positive_number_in(text.substr(0, slash)),
                       slash == std::string_view::npos ? 1 : positive_number_in(text.substr(slash + 1))};
  if (rate.seconds == 0 || rate.per_second() < kFpsRange.low || rate.per_second() > kFpsRange.high) {
    value.fail_expecting(R"(frames a second, as a positive number or a ratio such as "24000/1001")");
  }
  return rate;
}

}  // namespace

void read_timing(const JsonValue& value, Timing& timing) {
  value.allow_keys({"fps", "duration", "start_frame"});
  if (const auto fps = value.find("fps")) timing.fps = read_frame_rate(*fps);
  timing.duration = value.number_or("duration", timing.duration, kTimeRange);
  if (const auto start = value.find("start_frame")) timing.start_frame = start->integer(-kLargestFrame, kLargestFrame);

  const double samples = timing.duration * timing.fps.per_second() * static_cast<double>(timing.samples_per_frame);
  if (samples > kMostSamples) {
    value.fail("the shot would have " + rounded_text(samples) + " frames, over the limit of " +
               rounded_text(kMostSamples) + "; lower the duration or the fps");
  }
}

}  // namespace kiln
