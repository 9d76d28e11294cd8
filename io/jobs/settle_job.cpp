#include "io/jobs/settle_job.h"
#include "core/base/error.h"
#include "core/geometry/mass_properties.h"
#include "core/scene/accuracy.h"
#include "core/scene/deformables.h"
#include "io/check/falling_floor.h"
#include "io/jobs/wording.h"
#include "io/json/json_document.h"
#include "io/platform/input_file.h"
#include "io/scene/fingerprint.h"
#include "io/state/state_file.h"
#include "io/state/state_notes.h"

namespace kiln {
namespace {

// Opens the state, if one is asked for, and takes it out of `paths`.
AtomicFile* open_state(std::vector<std::filesystem::path>& paths, OutputFiles& files) {
  const auto is_state = [](const std::filesystem::path& path) { return lower_extension(path) == ".json"; };
  if (std::ranges::count_if(paths, is_state) > 1) {
    throw InputError("a .json output of settle is the state, and there is only one; leave out the others");
  }
  const auto name = std::ranges::find_if(paths, is_state);
  if (name == paths.end()) return nullptr;
  AtomicFile& file = files.open(*name);
  paths.erase(name);
  return &file;
}

EarlierState read_start(const Inputs& inputs, const std::filesystem::path& state, Listener& listener) {
  std::vector<std::string> warnings;
  EarlierState earlier = read_earlier_state(JsonDocument(state).root(), inputs.scene, inputs.settle, warnings);
  listener.input_warnings(warnings);
  return earlier;
}

// Wakes the state and sees what moves. It starts from the file's own bytes, so that it covers writing and reading too.
Drift drift_of_state(const Inputs& inputs, RunOptions run, const std::string& text,
                     const std::vector<StuckBody>& stuck) {
  std::vector<std::string> warnings;
  run.start = read_state(JsonDocument(text, "the state").root(), inputs.scene, warnings);
  SettleSettings settings = inputs.settle;
  for (const StuckBody& body : stuck) settings.locked.push_back(body.body);
  std::ranges::sort(settings.locked);
  return measure_drift(inputs.scene, run, settings);
}

// A state is in doubt if waking it moves a body by more than the overlap that its quality allows.
void warn_of_drift(const Drift& drift, const SceneDescription& scene, Report& report) {
  if (drift.body == kNone) return;
  const BodyDescription& body = scene.bodies[drift.body];
  const double size = math::cbrt(mass_properties(scene.shapes[body.shape]).volume);
  if (drift.distance <= accuracy_of(scene.solver, scene.timing.fps).overlap_limit * size) return;
  const char* advice = body.asleep && body.wake_time < kInfinity
                           ? "it was left where it waits for its wake_time"
                           : "settle again from this state, at a higher --quality";
  report.warnings.push_back({"drift",
                             in_quotes(body.name) + " moves " + length_text(drift.distance, scene.unit) +
                                 " when the state is woken; " + advice,
                             static_cast<double>(scene.timing.start_frame), drift.body});
}

void warn_of_deformable_drift(const Drift& drift, const SceneDescription& scene, Report& report) {
  constexpr double kNoticeableDrift = 0.01;  // of its size
  if (drift.deformable == kNone) return;
  const DeformableDescription& item = scene.deformables->items[drift.deformable];
  if (drift.deformable_distance <= kNoticeableDrift * length(bounds_of(item.points).size())) return;
  Warning& warning = report.warnings.emplace_back();
  warning.kind = "drift";
  warning.object = item.name;
  warning.frame = static_cast<double>(scene.timing.start_frame);
  warning.message = in_quotes(item.name) + " moves " + length_text(drift.deformable_distance, scene.unit) +
                    " when the state is woken; settle again from this state, at a higher --quality";
}

}  // namespace

RunRecord settle_to_files(const Inputs& inputs, const SettleOptions& options, Listener& listener) {
  const SceneDescription& scene = inputs.scene;
  if (options.outputs.loops())
    throw InputError("--loop is for bake and export, as settling gives one frame; leave it out");
  EarlierState earlier = options.earlier_state ? read_start(inputs, *options.earlier_state, listener) : EarlierState{};
  OutputFiles files(inputs.files);
  Settled settled;
  OutputOptions pictures = options.outputs;
  pictures.settled = {&scene, &settled.state};
  AtomicFile* const state_file = open_state(pictures.files, files);
  if (options.earlier_state) files.protect(*options.earlier_state);  // only the new state may replace the old
  OutputSinks sinks(listener);
  sinks.open(pictures, files);
  AtomicFile* const report_file = options.report ? &files.open(*options.report) : nullptr;

  listener.info("settling " + inputs.files.front().string() + ": " + contents_text(scene) + ", for at most " +
                number_text(scene.timing.duration) + " s");
  if (scene.particles)
    listener.info("particles are left out: a state does not hold them, and each bake starts them anew");
  RunOptions run = begin_simulation(inputs, options.threads, {.name = "settling", .may_end_early = true}, listener);
  run.start = std::move(earlier.state);
  settled = settle(scene, run, inputs.settle, earlier.history);

  if (const auto floor = find_falling_floor(scene);
      floor && !std::ranges::binary_search(inputs.settle.locked, floor->a))
    settled.report.warnings.push_back(*floor);
  SettleOutcome outcome{settled, settled.woken, settled.kept};
  const bool at_rest = settled.restless.empty();
  StateNotes notes = notes_on(settled, scene, inputs.settle);
  notes.earlier_contacts = std::move(earlier.contacts);
  const std::string text = state_text(settled.state, scene, &notes);
  if (at_rest) {
    outcome.drift =
        drift_of_state(inputs, begin_simulation(inputs, options.threads, {"verifying"}, listener), text, settled.stuck);
    warn_of_drift(*outcome.drift, scene, settled.report);
    warn_of_deformable_drift(*outcome.drift, scene, settled.report);
  }
  if (at_rest || options.write_unsettled) {
    if (state_file != nullptr) state_file->write(text);
    const RunOptions still{
        .threads = options.threads, .start = settled.state, .fingerprint = fingerprint_of(scene, settled.state)};
    if (!pictures.files.empty()) show_state(scene, still, sinks);
  } else {
    files.discard_all_but(report_file);
  }

  RunRecord record{std::move(settled.report), portable_warnings(inputs), std::move(outcome), inputs.clock.seconds()};
  listener.simulated(record, scene);
  if (report_file != nullptr) report_file->write(report_text(record, scene));
  commit_outputs(files, listener);
  return record;
}

}  // namespace kiln
