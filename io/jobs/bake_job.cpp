#include "io/jobs/bake_job.h"

#include "io/check/falling_floor.h"
#include "io/jobs/brittle_job.h"
#include "io/jobs/direct/steering_file.h"
#include "io/jobs/resume/checkpointing.h"
#include "io/jobs/resume/freshness.h"
#include "io/jobs/wording.h"

namespace kiln {

std::optional<RunRecord> bake_to_files(Inputs& inputs, const BakeOptions& options, Listener& listener) {
  const SceneDescription& scene = inputs.scene;
  OutputFiles files(inputs.files);
  AtomicFile* const report_file = options.report ? &files.open(*options.report) : nullptr;
  OutputSinks sinks(listener);
  sinks.open(options.outputs, files);
  Checkpointing checkpointing(options, files, listener);
  std::optional<Steering> stored;
  if (options.steering && std::filesystem::exists(*options.steering)) stored = read_steering(*options.steering, inputs);
  AtomicFile* const steering_file = options.steering && !stored ? &files.open(*options.steering) : nullptr;
  if (stored) files.check_unclaimed(*options.steering);
  Freshness freshness(inputs, options.outputs);
  for (const AtomicFile& file : files.files()) freshness.add(file.path());
  if (options.if_stale) {
    const std::string staleness = freshness.staleness();
    listener.info(staleness.empty() ? "nothing to bake: every output is up to date" : staleness);
    if (staleness.empty()) return std::nullopt;
  }

  listener.info("baking " + inputs.files.front().string() + ": " + contents_text(scene) + ", " +
                number_text(scene.timing.duration) + " s at " + fps_text(scene.timing.fps) + " fps");
  if (stored) listener.info("steering as in " + options.steering->string() + ", with no search");
  find_pieces(inputs, options.threads, stored ? &*stored : nullptr, listener);
  OutcomeWatch outcomes(inputs.outcomes, scene, inputs.targets);
  sinks.attach(outcomes);
  RunOptions run = begin_simulation(inputs, options.threads, {"baking"}, listener);
  run.steering = stored ? &*stored : nullptr;
  run.records_forces = options.outputs.forces;
  RunRecord record{checkpointing.bake(scene, std::move(run), sinks)};
  std::ranges::copy(sinks.warnings(), std::back_inserter(record.report.warnings));
  if (const auto floor = find_falling_floor(scene)) record.report.warnings.push_back(*floor);
  std::ranges::stable_sort(record.report.warnings, {}, &Warning::frame);
  record.input_warnings = portable_warnings(inputs);
  record.wall_seconds = inputs.clock.seconds();
  record.outcomes = outcomes.results(record.report);
  record.targets = inputs.targets;
  record.seam = sinks.seam();
  listener.simulated(record, scene);

  if (report_file != nullptr) report_file->write(report_text(record, scene));
  if (steering_file != nullptr) steering_file->write(steering_text(record.report.steering, inputs));
  commit_outputs(files, listener);
  checkpointing.tidy();
  if (options.if_stale) freshness.stamp(/*met_outcomes=*/misses_of(record.outcomes).empty());
  return record;
}

}  // namespace kiln
