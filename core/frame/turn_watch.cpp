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

TurnWatch::TurnWatch(const Shot& shot) : shot_(shot), bodies_(shot.bodies.size()) {}

void TurnWatch::mark(Frame& frame) {
  const Timing& timing = shot_.timing;
  const double interval = timing.time_scale / (timing.fps.per_second() * static_cast<double>(timing.samples_per_frame));
  std::erase_if(frame.warnings, [](const Warning& warning) { return warning.kind == kFastTurn; });
  for (BodyId id = 0; id < bodies_.size(); ++id) {
    Watched& body = bodies_[id];
    const BodySample& sample = frame.bodies[id];
    const auto before =
        std::exchange(body.spin, sample.present ? std::optional(length(sample.angular_velocity)) : std::nullopt);
    if (body.warned || !before || !body.spin) continue;
    const double half_turns = std::max(*before, *body.spin) * interval / kPi;
    if (half_turns <= 1) continue;
    body.warned = true;
    const std::string message = '"' + shot_.bodies[id].name + '"' + advice(half_turns, timing.samples_per_frame);
    frame.warnings.push_back(warnings_.emplace_back(Warning{std::string(kFastTurn), message, frame.when.frame, id}));
  }
}

}  // namespace kiln
