#include "core/frame/turn_watch.h"

#include <utility>

namespace kiln {
namespace {

std::string advice(double half_turns, std::int64_t samples_per_frame) {
  const long long enough = std::llround(std::floor(half_turns * static_cast<double>(samples_per_frame))) + 1;
  return " turns " + std::to_string(std::llround(180 * half_turns)) +
         " degrees between samples, and over 180 cannot be interpolated; bake with --samples-per-frame " +
         std::to_string(enough) + " or more";
}

}  // namespace

TurnWatch::TurnWatch(const Shot& shot) : shot_(shot), seen_(shot.bodies.size()) {}

const Frame& TurnWatch::marked(const Frame& frame) {
  const Timing& timing = shot_.timing;
  const double interval = timing.time_scale / (timing.fps.per_second() * static_cast<double>(timing.samples_per_frame));
  const double limit_squared = square(kPi / interval);
  const auto known = std::ssize(warnings_);
  for (BodyId id = 0; id < seen_.size(); ++id) {
    if (seen_[id] == Seen::kWarned) continue;
    const BodySample& sample = frame.bodies[id];
    const bool is_fast = length_squared(sample.angular_velocity) > limit_squared;
    const Seen before = std::exchange(seen_[id], !sample.present ? Seen::kAbsent : is_fast ? Seen::kFast : Seen::kSlow);
    if (!sample.present || (!is_fast && before != Seen::kFast)) continue;
    double& spin = fast_spins_[id];
    spin = std::max(before == Seen::kFast ? spin : 0, length(sample.angular_velocity));
    if (before == Seen::kAbsent) continue;
    seen_[id] = Seen::kWarned;
    const std::string message =
        '"' + shot_.bodies[id].name + '"' + advice(spin * interval / kPi, timing.samples_per_frame);
    warnings_.push_back({std::string(kFastTurn), message, frame.when.frame, id});
  }

  const auto is_own = [](const Warning& warning) { return warning.kind == kFastTurn; };
  copy_ = {};
  if (std::ssize(warnings_) == known && std::ranges::none_of(frame.warnings, is_own)) return frame;
  copy_ = frame;
  std::erase_if(copy_.warnings, is_own);
  copy_.warnings.insert(copy_.warnings.end(), warnings_.begin() + known, warnings_.end());
  return copy_;
}

}  // namespace kiln
