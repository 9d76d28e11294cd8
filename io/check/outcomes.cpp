#include "io/check/outcomes.h"

#include "core/forces/region.h"
#include "core/text/text.h"
#include "io/check/target_outcomes.h"

namespace kiln {
namespace {

constexpr double kClockRounding = 1e-9;  // s

std::string in_frame(double frame) { return " in frame " + rounded_text(frame, 10); }

std::string with_others(const std::string& first, std::size_t count) {
  const auto others = static_cast<std::int64_t>(count) - 1;
  return in_quotes(first) + (others > 0 ? " and " + counted(others, "other") : "");
}

}  // namespace

OutcomeWatch::OutcomeWatch(std::vector<WantedOutcome> wanted, const SceneDescription& scene,
                           std::span<const Target> targets)
    : wanted_(std::move(wanted)),
      scene_(scene),
      targets_(targets),
      misses_(wanted_.size()),
      lost_in_(scene.bodies.size(), kInfinity) {}

void OutcomeWatch::add(const Frame& frame, const Shot& shot) {
  objects_.add(frame, shot);
  for (std::size_t i = 0; i < frame.deformables.size() && lost_deformable_.empty(); ++i) {
    if (!frame.deformables[i].present)
      lost_deformable_ = with_others(shot.deformables[i].name, 1) + " left kill_bounds" + in_frame(frame.when.frame);
  }
  if (wanted_.empty()) return;
  watch_for_losses(frame);
  if (frame.metrics.deepest_overlap > overlap_.value) overlap_ = {frame.metrics.deepest_overlap, frame.when.frame};
  const bool is_first = samples_++ == 0, is_last = samples_ == sample_count(shot.timing);
  const double next_time = is_last ? kInfinity : sample_time(shot.timing, samples_).simulation_time;
  for (std::size_t i = 0; i < wanted_.size(); ++i) {
    const WantedOutcome& outcome = wanted_[i];
    if (outcome.type == OutcomeType::kEndsIn && is_last) misses_[i] = outside_in(frame, shot, outcome);
    if (outcome.type != OutcomeType::kAsleep) continue;
    const double deadline = outcome.by + kClockRounding;
    if (frame.when.simulation_time > deadline) {
      if (is_first) misses_[i] = "the first frame is later, at " + rounded_text(frame.when.simulation_time, 6) + " s";
    } else if (is_last || next_time > deadline) {
      misses_[i] = awake_in(frame, shot, outcome);
    }
  }
}

// What was lost before the first frame has left no event, and is known by being absent without a cue.
void OutcomeWatch::watch_for_losses(const Frame& frame) {
  for (const Event& event : frame.events) {
    if (event.kind == EventKind::kLeftBounds && event.a != kNone) lost_in_[event.a] = frame.when.frame;
  }
  if (samples_ > 0) return;
  const double time = frame.when.simulation_time;
  for (BodyId id = 0; id < frame.bodies.size(); ++id) {
    const BodyDescription& body = scene_.bodies[id];
    const bool is_due = body.appear_time <= time && time + kClockRounding < body.vanish_time;
    if (is_due && !frame.bodies[id].present) lost_in_[id] = frame.when.frame;
  }
}

std::string OutcomeWatch::named(BodyId first, std::size_t count) const {
  return with_others(scene_.bodies[first].name, count);
}

std::string OutcomeWatch::awake_in(const Frame& frame, const Shot& shot, const WantedOutcome& outcome) const {
  std::vector<BodyId> awake;
  for (const BodyId id : outcome.bodies) {
    const BodyDescription& body = scene_.bodies[id];
    const bool is_dynamic = body.type == BodyType::kDynamic || body.release_time <= frame.when.simulation_time;
    if (is_dynamic && frame.bodies[id].present && !frame.bodies[id].asleep) awake.push_back(id);
  }
  std::size_t count = awake.size();
  std::string first;  // the fastest body, or else a deformable
  if (count > 0) {
    first =
        scene_.bodies[std::ranges::max(awake, {}, [&](BodyId id) { return length(frame.bodies[id].velocity); })].name;
  }
  for (std::size_t i = 0; i < shot.deformables.size() && outcome.is_about_all(); ++i) {
    if (frame.deformables[i].present && !frame.deformables[i].asleep && count++ == 0) first = shot.deformables[i].name;
  }
  if (count == 0) return {};
  return with_others(first, count) + (count > 1 ? " are" : " is") + " awake" + in_frame(frame.when.frame) + ", at " +
         rounded_text(frame.when.simulation_time, 6) + " s";
}

std::string OutcomeWatch::outside_in(const Frame& frame, const Shot& shot, const WantedOutcome& outcome) const {
  const auto centre = [&](BodyId id) { return to_parent(frame.bodies[id].pose, shot.bodies[id].centre_of_mass); };
  std::vector<BodyId> outside;
  for (const BodyId id : outcome.bodies) {
    if (!frame.bodies[id].present || !contains(outcome.region, centre(id))) outside.push_back(id);
  }
  if (outside.empty()) return {};
  const BodyId first = outside.front();
  return named(first, 1) + (frame.bodies[first].present ? " is at " + point_text(centre(first)) : " is absent") +
         in_frame(frame.when.frame) +
         (outside.size() > 1 ? "; " + std::to_string(outside.size()) + " bodies are outside in all" : "");
}

std::string OutcomeWatch::losses(const WantedOutcome& outcome) const {
  const std::size_t count = std::ranges::count_if(outcome.bodies, [&](BodyId id) { return lost_in_[id] < kInfinity; });
  if (count == 0) return outcome.is_about_all() ? lost_deformable_ : "";
  const BodyId first = std::ranges::min(outcome.bodies, {}, [&](BodyId id) { return lost_in_[id]; });
  return named(first, count) + " left kill_bounds" + (count > 1 ? ", the first" : "") + in_frame(lost_in_[first]);
}

std::string OutcomeWatch::excess_overlap(const WantedOutcome& outcome, const Extreme& deepest) const {
  if (overlap_.value < outcome.under) return {};
  const bool has_names = deepest.a != kNone && deepest.b != kNone && deepest.value == overlap_.value;
  return (has_names ? named(deepest.a, 1) + " and " + named(deepest.b, 1) : "bodies") + " overlap by " +
         rounded_text(overlap_.value) + " " + symbol_of(scene_.unit) + in_frame(overlap_.frame);
}

Outcomes OutcomeWatch::results(const Report& report) const {
  std::vector<OutcomeResult> results = target_outcomes(targets_, report.steering, scene_);
  for (std::size_t i = 0; i < wanted_.size(); ++i) {
    const WantedOutcome& outcome = wanted_[i];
    results.push_back({outcome.type, outcome.claim, misses_[i]});
    if (outcome.type == OutcomeType::kNoneLost) results.back().miss = losses(outcome);
    if (outcome.type == OutcomeType::kOverlap) results.back().miss = excess_overlap(outcome, report.deepest_overlap);
  }
  return {std::move(results), objects_};
}

std::vector<std::string> misses_of(const Outcomes& outcomes) {
  std::vector<std::string> lines;
  for (const OutcomeResult& result : outcomes.claims) {
    if (!result.met()) lines.push_back("missed an outcome (" + result.claim + "): " + result.miss);
  }
  return lines;
}

}  // namespace kiln
