#include "cli/console.h"
#include "cli/run.h"
#include "cli/summary.h"
#include "core/base/error.h"
#include "core/geometry/mass_properties.h"
#include "core/scene/accuracy.h"
#include "io/base/text.h"
#include "io/json/json_document.h"
#include "io/state/state_file.h"

namespace kiln::cli {
namespace {

constexpr double kDefaultTimeLimit = 60;  // s
constexpr std::size_t kMostNamed = 20;

AtomicFile& open_state(Run& run, const RunArguments& arguments, const std::filesystem::path& path) {
  if (lower_case(path.extension().string()) != ".json") {
    throw InputError("cannot write a state to " + path.string() + "; a state is JSON, so end its name with .json");
  }
  if (arguments.state) run.files().unprotect(*arguments.state);  // a state may be settled further in place
  return run.files().open(path);
}

// The proof starts from the file's own bytes, so that it covers writing and reading as well.
Drift prove(const Run& run, const std::string& text, const std::filesystem::path& path) {
  ProgressMeter meter("proving");
  RunOptions options = run.options(meter);
  std::vector<std::string> warnings;
  options.start = read_state(JsonDocument(text, path).root(), run.scene(), warnings);
  return measure_drift(run.scene(), options);
}

// A state is in doubt if waking it moves a body by more than the overlap that its quality allows.
void warn_of_drift(const Drift& drift, const SceneDescription& scene, Report& report) {
  if (drift.body == kNone) return;
  const BodyDescription& body = scene.bodies[drift.body];
  const double size = math::cbrt(mass_properties(scene.shapes[body.shape]).volume);
  if (drift.distance <= accuracy_of(scene.solver, scene.timing.fps).overlap_limit * size) return;
  const char* advice = body.asleep && body.wake_time < kInfinity
                           ? "it was left where it waits for its wake_time"
                           : "settle again from this state, or at a higher --quality";
  report.warnings.push_back({"drift",
                             in_quotes(body.name) + " moves " + length_text(drift.distance, scene.unit) +
                                 " when the state is woken; " + advice,
                             static_cast<double>(scene.timing.start_frame), drift.body});
}

std::string unsettled_text(const std::vector<RestlessBody>& restless, const SceneDescription& scene) {
  std::string text = "the scene did not settle in " + number_text(scene.timing.duration) +
                     " s, so no state was written. Still awake, fastest first:\n";
  for (std::size_t i = 0; i < std::min(restless.size(), kMostNamed); ++i) {
    const std::string name = in_quotes(scene.bodies[restless[i].body].name);
    text += table_row(name, length_text(restless[i].speed, scene.unit) + "/s") + "\n";
  }
  if (restless.size() > kMostNamed) {
    text += "  and " + std::to_string(restless.size() - kMostNamed) + " more; --report lists them all\n";
  }
  return text + "Raise --duration, give what rolls a rolling_resistance, or catch what falls with kill_bounds.";
}

}  // namespace

ExitStatus run_settle(const RunArguments& arguments, const std::string& output) {
  Run run(arguments, kDefaultTimeLimit);
  const SceneDescription& scene = run.scene();
  AtomicFile& file = open_state(run, arguments, output);
  log_info("settling " + arguments.scene + ": " + census_text(scene.bodies) + ", for at most " +
           number_text(scene.timing.duration) + " s");
  ProgressMeter meter("settling", /*may_end_early=*/true);
  Settled settled = settle(scene, run.options(meter));

  if (!settled.restless.empty()) {
    file.discard();
    run.finish(std::move(settled.report), SettleOutcome{settled.restless});
    log_error(unsettled_text(settled.restless, scene));
    return ExitStatus::kCheckFailed;
  }
  const std::string text = state_text(settled.state, scene);
  file.write(text);
  const Drift drift = prove(run, text, output);
  warn_of_drift(drift, scene, settled.report);
  run.finish(std::move(settled.report), SettleOutcome{.drift = drift});
  return ExitStatus::kDone;
}

}  // namespace kiln::cli
