#include "cli/summary.h"

#include <map>

#include "cli/console.h"
#include "core/scene/deformables.h"
#include "io/check/target_outcomes.h"
#include "io/jobs/assessment.h"

namespace kiln::cli {
namespace {

constexpr std::int64_t kMostInputWarnings = 10, kMostOfAKind = 3;

std::string pair_text(BodyId a, BodyId b, const SceneDescription& scene) {
  std::string text = in_quotes(scene.bodies[a].name);
  if (b != kNone) text += " and " + in_quotes(scene.bodies[b].name);
  return text;
}

std::string place_text(const Extreme& extreme, const SceneDescription& scene) {
  if (extreme.a == kNone && extreme.value == 0) return "";
  return " (" + (extreme.a == kNone ? "" : pair_text(extreme.a, extreme.b, scene) + ", ") + "frame " +
         rounded_text(extreme.frame, 10) + ")";
}

std::string energy_text(const Report& report, const SceneDescription& scene) {
  const Extreme& rise = report.largest_energy_rise;
  return rounded_text(report.first_energy, 6) + " J at first, " + rounded_text(report.last_energy, 6) + " J at last; " +
         (rise.value > 0 ? "largest rise " + rounded_text(rise.value) + " J" + place_text(rise, scene)
                         : "it never rose");
}

std::string solver_text(const Report& report, const SceneDescription& scene) {
  return "worst residual " + rounded_text(report.worst_residual.value) + place_text(report.worst_residual, scene) +
         "; " + counted(report.steps_over_tolerance, "step") + " over " + number_text(report.tolerance);
}

std::string stages_text(const RunRecord& record) {
  constexpr double kLeastShare = 0.05;
  std::string stages;
  for (const StageTime& stage : record.report.stage_times) {
    if (stage.seconds < kLeastShare * record.wall_seconds) continue;
    stages += (stages.empty() ? "" : ", ") + stage.stage + " " + duration_text(stage.seconds);
  }
  return stages;
}

std::string drift_text(const Drift& drift, const SceneDescription& scene) {
  const bool of_deformable = drift.deformable_distance > drift.distance;
  const std::string who = of_deformable         ? in_quotes(scene.deformables->items[drift.deformable].name)
                          : drift.body == kNone ? ""
                                                : pair_text(drift.body, kNone, scene);
  return length_text(std::max(drift.distance, drift.deformable_distance), scene.unit) +
         (who.empty() ? "" : " (" + who + ")") + " in " + rounded_text(drift.seconds) +
         " s, with the state reloaded and everything woken";
}

std::string warning_text(const Warning& warning, const SceneDescription& scene) {
  std::string place = "frame " + rounded_text(warning.frame, 10);
  if (warning.a != kNone && warning.message.find(scene.bodies[warning.a].name) == std::string::npos) {
    place += ", " + pair_text(warning.a, warning.b, scene);
  }
  if (warning.message.find(warning.object) == std::string::npos) place += ", " + in_quotes(warning.object);
  return place + ": " + warning.message;
}

void log_objects(const ObjectTally& tally) {
  constexpr std::int64_t kMostShown = 8;
  std::int64_t count = 0;
  for (const auto& [kind, text] : tally_rows(tally)) {
    if (++count <= kMostShown) log_info(table_row(kind, text));
  }
  if (count > kMostShown)
    log_info(table_row("", counted(count - kMostShown, "more object") + "; --report lists them all"));
}

void log_steering(const RunRecord& record, const SceneDescription& scene) {
  const Steering& steering = record.report.steering;
  for (std::size_t t = 0; t < record.targets.size(); ++t) {
    const Target& target = record.targets[t];
    std::int64_t changes = 0;
    double largest = 0;
    for (const Nudge& nudge : steering.nudges) {
      if (nudge.body != target.body || nudge.time >= target.time) continue;
      ++changes;
      largest = std::max(largest, nudge.share);
    }
    const TargetMiss& miss = steering.results[t].baked;
    log_info(table_row(
        "target",
        in_quotes(scene.bodies[target.body].name) +
            (miss.is_absent ? " is absent" : " is off by " + miss_text(target, miss, scene.unit)) + ", with " +
            (changes == 0 ? "no change"
                          : counted(changes, "change") + " of up to " + rounded_text(100 * largest, 2) + "%")));
  }
}

template <class Item, class Describe>
void log_finding(const std::string& kind, const std::vector<Item>& items, const Describe& describe) {
  constexpr std::size_t kMostShown = 3;
  if (items.empty()) return;
  std::string text = std::to_string(items.size()) + ": ";
  for (std::size_t i = 0; i < std::min(items.size(), kMostShown); ++i)
    text += (i == 0 ? "" : ", ") + describe(items[i]);
  log_info(table_row(kind, items.size() > kMostShown ? text + ", ..." : text));
}

// What needs a look after settling, with the worst few of each kind.
void log_findings(const Findings& findings, const SceneDescription& scene) {
  const auto& [restless, fell_out, stuck, moved_far, unstable] = findings;
  if (restless.empty() && fell_out.empty() && stuck.empty() && moved_far.empty() && unstable.empty()) {
    log_info("nothing needs a look");
    return;
  }
  const auto name = [&](BodyId body) { return in_quotes(scene.bodies[body].name); };
  log_info("these need a look, and --report lists them all:");
  log_finding("still moving", restless, [&](const RestlessBody& body) {
    return in_quotes(name_of(body, scene)) + " at " + length_text(body.speed, scene.unit) + "/s";
  });
  log_finding("fell out", fell_out, name);
  log_finding("stuck", stuck, [&](const StuckBody& body) {
    return name(body.body) + (body.other == kNone ? "" : " in " + name(body.other));
  });
  log_finding("moved far", moved_far,
              [&](const MovedBody& body) { return name(body.body) + " by " + length_text(body.distance, scene.unit); });
  log_finding("unstable", unstable, name);
}

}  // namespace

void log_warnings(const std::vector<Warning>& warnings, const std::map<std::string, int>& left_out,
                  const SceneDescription& scene) {
  std::map<std::string, std::int64_t> counts;
  for (const Warning& warning : warnings) {
    if (++counts[warning.kind] <= kMostOfAKind) log_warning(warning_text(warning, scene));
  }
  for (const auto& [kind, count] : counts) {
    if (count <= kMostOfAKind) continue;
    const int unlisted = left_out.contains(kind) ? left_out.at(kind) : 0;
    log_warning(std::to_string(count + unlisted - kMostOfAKind) + " more of the kind " + kind + "; --report lists " +
                (unlisted == 0 ? "them all" : "the first " + std::to_string(count)));
  }
}

void log_input_warnings(const std::vector<std::string>& warnings) {
  const std::int64_t count = std::ssize(warnings);
  for (std::int64_t i = 0; i < std::min(count, kMostInputWarnings); ++i) log_warning(warnings[i]);
  if (count > kMostInputWarnings) {
    log_warning(std::to_string(count - kMostInputWarnings) + " more about the input; --report lists them all");
  }
}

// Only what the scene left to kiln is news.
void log_mesh_choices(const std::vector<MeshUse>& meshes) {
  std::int64_t count = 0;
  for (const MeshUse& use : meshes) {
    if (use.reason.empty() && use.form != "decomposed") continue;
    if (++count <= kMostInputWarnings) log_info(describe(use));
  }
  if (count > kMostInputWarnings) {
    log_info(counted(count - kMostInputWarnings, "more mesh", "more meshes") + "; kiln check lists them all");
  }
}

void log_summary(const RunRecord& record, const SceneDescription& scene) {
  const Report& report = record.report;
  const std::string work = rounded_text(report.simulated_seconds, 6) + " s in " + counted(report.steps, "step");
  if (!record.settle) {
    log_info("baked " + counted(report.frames, "frame") + ": " + work);
  } else {
    log_info((record.settle->restless.empty() ? "settled after " : "stopped after ") + work);
    if (record.settle->kept > 0) {
      log_info(table_row("from the state", counted(record.settle->woken, "body", "bodies") + " woke, and " +
                                               std::to_string(record.settle->kept) + " kept their pose"));
    }
    if (record.settle->drift) log_info(table_row("largest drift", drift_text(*record.settle->drift, scene)));
  }
  log_detail(table_row("deepest overlap", length_text(report.deepest_overlap.value, scene.unit) +
                                              place_text(report.deepest_overlap, scene)));
  log_detail(table_row("energy", energy_text(report, scene)));
  log_detail(table_row("solver", solver_text(report, scene)));
  log_objects(record.outcomes.objects);
  log_steering(record, scene);
  log_info(table_row("awake at the end", awake_text(report.awake_at_end, scene.deformables != nullptr)));
  if (const std::vector<OutcomeResult>& claims = record.outcomes.claims; !claims.empty()) {
    log_info(table_row("outcomes", std::to_string(std::ranges::count_if(claims, &OutcomeResult::met)) + " of " +
                                       std::to_string(claims.size()) + " met"));
  }
  if (record.seam) log_info(table_row("loop seam", seam_text(*record.seam, scene.unit)));
  log_info(table_row("time", duration_text(record.wall_seconds)));
  log_detail(table_row("", stages_text(record)));
  log_warnings(report.warnings, report.warnings_left_out, scene);
  if (record.settle) log_findings(*record.settle, scene);
}

void log_verdict(const RunRecord& record, const SceneDescription& scene) { log_info(assess(record, scene).text); }

std::string awake_text(std::int64_t count, bool has_deformables) {
  return has_deformables ? counted(count, "body or deformable", "bodies or deformables")
                         : counted(count, "body", "bodies");
}

}  // namespace kiln::cli
