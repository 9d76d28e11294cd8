#include "io/jobs/assessment.h"

#include "core/geometry/shape_extent.h"
#include "core/text/text.h"

namespace kiln {
namespace {

struct Trouble {
  std::string_view kind, remedy;  // the remedy is empty where the warning gives one
};

constexpr std::string_view kFiner = "bake at a higher --quality";

// The likeliest causes of the others come first. A kind that is not here is a trouble too, and comes last.
constexpr Trouble kTroubles[] = {
    {"falling_floor", ""}, {"start_overlap", "move them apart as kiln check says, or settle the scene first"},
    {"crushed", ""},       {"stalled", ""},
    {"too_fast", ""},      {"integration", ""},
    {"overlap", kFiner}};

constexpr std::string_view kFastTurnKind = "fast_turn";  // the motion is right, and only its samples are too few

std::size_t rank_of(const Warning& warning) {
  return std::ranges::find(kTroubles, warning.kind, &Trouble::kind) - std::begin(kTroubles);
}

// In the unit that reads best.
std::string distance_text(double length, LengthUnit unit) {
  const double metres = length * metres_in(unit);
  if (metres < 1e-6) return "0.001 mm";
  return metres < 1 ? rounded_text(metres * 1000, 2) + " mm" : rounded_text(metres, 2) + " m";
}

// The smaller body of a pair, and its least extent. A plane has none.
std::pair<BodyId, double> smaller_of(const Extreme& extreme, const SceneDescription& scene) {
  constexpr double kThinnest = 0.02;  // of its greatest extent, as for the solver's tolerances
  std::pair<BodyId, double> smaller{kNone, kInfinity};
  for (const BodyId body : {extreme.a, extreme.b}) {
    if (body == kNone) continue;
    const Vec3 extent = bounds_of(scene.shapes[scene.bodies[body].shape]).size();
    const double size = std::max(min_component(extent), kThinnest * max_component(extent));
    if (size > 0 && size < smaller.second) smaller = {body, size};
  }
  return smaller;
}

std::string overlap_text(const Extreme& overlap, const SceneDescription& scene) {
  constexpr double kLeastShare = 1e-5;
  const auto [body, size] = smaller_of(overlap, scene);
  std::string text = "Nothing overlapped by more than " + distance_text(overlap.value, scene.unit);
  if (body != kNone && overlap.value > kLeastShare * size)
    text += ", which is " + rounded_text(100 * overlap.value / size, 2) + "% of " + in_quotes(scene.bodies[body].name);
  return text + ".";
}

std::string frame_text(double frame) { return "frame " + rounded_text(frame, 10); }

std::optional<std::string> warned_trouble(const Report& report) {
  const Warning* first = nullptr;
  std::int64_t count = 0;
  for (const Warning& warning : report.warnings) {
    if (warning.kind == kFastTurnKind) continue;
    ++count;
    if (first == nullptr || rank_of(warning) < rank_of(*first)) first = &warning;
  }
  if (first == nullptr) return std::nullopt;
  for (const auto& [kind, more] : report.warnings_left_out) count += more;
  std::string text = "Look at " + frame_text(first->frame) + ": ";
  if (first->message.find(first->object) == std::string::npos) text += "in " + in_quotes(first->object) + ", ";
  text += first->message;
  const std::size_t rank = rank_of(*first);
  if (rank < std::size(kTroubles) && !kTroubles[rank].remedy.empty()) text.append("; ").append(kTroubles[rank].remedy);
  return text + "." + (count > 1 ? " That is one of " + counted(count, "warning") + "." : "");
}

// A residual is an error of speed, in what gravity adds in a step.
std::optional<std::string> unsolved_trouble(const Report& report, const SceneDescription& scene) {
  const Extreme& worst = report.worst_residual;
  const double gravity = std::max(length(scene.gravity), 1 / metres_in(scene.unit));
  const double error = worst.value * gravity / square(report.step_rate);
  const auto [body, size] = smaller_of(worst, scene);
  if (body == kNone || error < size) return std::nullopt;
  return "Look at " + frame_text(worst.frame) + ": the contacts or joints of " + in_quotes(scene.bodies[body].name) +
         " were off by " + distance_text(error, scene.unit) + " in a step, which is more than its own size; " +
         "look for joints that conflict, or " + std::string(kFiner) + ".";
}

std::optional<std::string> settling_trouble(const SettleOutcome& settled, const SceneDescription& scene) {
  const auto some = [&](const std::string& name, std::size_t count) {
    return in_quotes(name) + (count > 1 ? " and " + std::to_string(count - 1) + " more" : "");
  };
  if (!settled.restless.empty())
    return some(name_of(settled.restless[0], scene), settled.restless.size()) + " did not come to rest.";
  if (!settled.stuck.empty())
    return some(scene.bodies[settled.stuck[0].body].name, settled.stuck.size()) + " got stuck; move or delete that.";
  if (!settled.fell_out.empty())
    return some(scene.bodies[settled.fell_out[0]].name, settled.fell_out.size()) + " fell out; move or delete that.";
  return std::nullopt;
}

std::optional<std::string> trouble_in(const RunRecord& record, const SceneDescription& scene) {
  Report report = record.report;
  if (record.settle) {  // to part what overlaps is its job
    std::erase_if(report.warnings,
                  [](const Warning& warning) { return warning.kind != "falling_floor" && warning.kind != "drift"; });
    report.warnings_left_out.clear();
  }
  if (auto warned = warned_trouble(report)) return warned;
  if (record.settle) return settling_trouble(*record.settle, scene);
  const std::vector<std::string> misses = misses_of(record.outcomes);
  return misses.empty() ? unsolved_trouble(report, scene) : "It " + misses[0] + ".";
}

}  // namespace

Assessment assess(const RunRecord& record, const SceneDescription& scene) {
  const std::string subject = record.settle ? "This state" : "This bake";
  if (const std::optional<std::string> trouble = trouble_in(record, scene))
    return {false, subject + " cannot be trusted yet. " + *trouble};

  std::string text = subject + " can be trusted";
  if (const std::int64_t count = std::ssize(record.input_warnings); count > 0)
    text += ", if you accept the " + (count == 1 ? "warning" : counted(count, "warning")) + " about its input";
  if (record.settle && record.settle->drift) {
    const Drift& drift = *record.settle->drift;
    return {true, text + ". When it is woken, nothing moves by more than " +
                      distance_text(std::max(drift.distance, drift.deformable_distance), scene.unit) + "."};
  }
  text += ". " + overlap_text(record.report.deepest_overlap, scene);
  const auto fast = std::ranges::find(record.report.warnings, kFastTurnKind, &Warning::kind);
  if (fast != record.report.warnings.end())
    text += " For motion blur, " + in_quotes(scene.bodies[fast->a].name) + " needs more --samples-per-frame.";
  return {true, text};
}

}  // namespace kiln
