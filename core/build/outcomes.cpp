#include <numeric>

#include "core/build/stages.h"

namespace kiln {
namespace {

struct Subjects {
  std::vector<BodyId> bodies;
  std::string names;  // as the scene gives them; empty for all
};

Subjects subjects_of(const spec::Field<spec::Names>& given, const BuildContext& context) {
  Subjects subjects;
  if (given.given()) {
    subjects.bodies = context.bodies_matching(given);
  } else {
    subjects.bodies.resize(context.scene.bodies.size());
    std::iota(subjects.bodies.begin(), subjects.bodies.end(), 0);
  }
  for (const spec::Name& name : *given) subjects.names += (subjects.names.empty() ? "" : ", ") + in_quotes(name.text);
  return subjects;
}

WantedOutcome outcome_of(const spec::AsleepOutcome& given, const BuildContext& context) {
  const auto [bodies, names] = subjects_of(given.subjects.bodies, context);
  const double by = context.seconds(given.by, kInfinity);
  const auto* frame = given.by.as<spec::FrameNumber>();
  const std::string when = frame != nullptr   ? "by frame " + number_text(*frame->frame)
                           : given.by.given() ? "by " + number_text(by) + " s"
                                              : "at the end";
  return {OutcomeType::kAsleep, (names.empty() ? "all" : names) + " asleep " + when, bodies, by};
}

WantedOutcome outcome_of(const spec::NoneLostOutcome& given, const BuildContext& context) {
  if (!context.scene.kill_bounds) {
    given.origin.fail(R"(a body is lost when it leaves kill_bounds, and this scene has none; add "kill_bounds": )"
                      R"({"min": [...], "max": [...]} around where bodies belong)");
  }
  const auto [bodies, names] = subjects_of(given.subjects.bodies, context);
  return {OutcomeType::kNoneLost, names.empty() ? "none lost" : names + " not lost", bodies};
}

WantedOutcome outcome_of(const spec::OverlapOutcome& given, const BuildContext& context) {
  return {.type = OutcomeType::kOverlap,
          .claim = "overlap under " + number_text(*given.under) + " " + symbol_of(context.scene.unit),
          .under = *given.under};
}

WantedOutcome outcome_of(const spec::EndsInOutcome& given, const BuildContext& context) {
  const auto [bodies, names] = subjects_of(given.bodies, context);
  return {.type = OutcomeType::kEndsIn,
          .claim = names + " ends in its region",
          .bodies = bodies,
          .region = region_of(given.region)};
}

}  // namespace

void build_outcomes(const spec::Scene& given, BuildContext& context) {
  for (const spec::Outcome& outcome : *given.outcomes)
    context.outcomes.push_back(std::visit([&](const auto& kind) { return outcome_of(kind, context); }, outcome));
}

}  // namespace kiln
