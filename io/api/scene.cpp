#include "io/api/boundary.h"
#include "io/jobs/bake_job.h"
#include "io/jobs/live/input_log.h"
#include "io/jobs/settle_job.h"

namespace kiln::api {
namespace {

Scene load_scene(InputOptions input, const LoadOptions& options) {
  for (const auto& [path, value] : options.set) input.overrides.push_back({path, value, "--set " + path + "=" + value});
  if (!options.state.empty()) input.state = options.state;
  std::shared_ptr<Scene::Impl> loaded;
  run_guarded(0, [&] { loaded = std::make_shared<Scene::Impl>(Scene::Impl{load_inputs(input), options.state}); });
  for (const BodyDescription& body : loaded->inputs.scene.bodies) loaded->names.push_back(body.name);
  return Scene(std::move(loaded));
}

Result result_of(const RunRecord& record, const SceneDescription& scene, const JobListener& listener) {
  Result result{misses_of(record.outcomes), listener.warnings, report_text(record, scene)};
  for (const Warning& warning : record.report.warnings) result.warnings.push_back(warning_text(warning));
  return result;
}

// A job times itself from the loading of its inputs.
Inputs inputs_for_job(const Scene& scene) {
  Inputs inputs = scene.impl().inputs;
  inputs.clock = {};
  return inputs;
}

}  // namespace

Scene Scene::from_json(const std::string& json, const std::filesystem::path& folder, const LoadOptions& options) {
  return load_scene({.scene = folder / "<scene>", .text = json}, options);
}

Scene load(const std::filesystem::path& file, const LoadOptions& options) { return load_scene({file}, options); }

const std::vector<std::string>& Scene::names() const { return impl_->names; }
const std::vector<std::string>& Scene::warnings() const { return impl_->inputs.warnings; }

Result bake(const Scene& scene, const Paths& outputs, const BakeOptions& options) {
  Result result;
  run_guarded(options.threads, [&] {
    Inputs inputs = inputs_for_job(scene);
    JobListener listener(options);
    const std::size_t known = inputs.warnings.size();
    if (!options.inputs.empty()) add_input_log(options.inputs, /*sets_duration=*/true, inputs);
    listener.warnings.assign(inputs.warnings.begin() + static_cast<std::ptrdiff_t>(known), inputs.warnings.end());
    const kiln::BakeOptions job{.outputs = output_options(outputs, options),
                                .checkpoint = {.resume = options.resume},
                                .threads = options.threads};
    result = result_of(bake_to_files(inputs, job, listener).value(), inputs.scene, listener);
  });
  return result;
}

Result settle(const Scene& scene, const Paths& outputs, const JobOptions& options) {
  Result result;
  run_guarded(options.threads, [&] {
    Inputs inputs = inputs_for_job(scene);
    Timing& timing = inputs.scene.timing;
    timing.duration = std::max(timing.duration, kDefaultSettleLimit);
    SettleOptions job{.outputs = output_options(outputs, options), .threads = options.threads};
    if (const std::filesystem::path& state = scene.impl().state; !state.empty()) {
      job.earlier_state = state;
      inputs.start = {};
      std::erase(inputs.files, state);
    }
    JobListener listener(options);
    const RunRecord record = settle_to_files(inputs, job, listener);
    result = result_of(record, inputs.scene, listener);
    for (const RestlessBody& body : record.settle.value().restless) {
      result.failures.push_back(in_quotes(name_of(body, inputs.scene)) + " did not come to rest in " +
                                number_text(timing.duration) + " s");
    }
  });
  return result;
}

}  // namespace kiln::api
