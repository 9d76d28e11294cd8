#include "io/jobs/golden/golden_bake.h"
#include "core/base/error.h"
#include "io/cache/cache_reader.h"
#include "io/cache/cache_writer.h"
#include "io/jobs/brittle_job.h"
#include "io/jobs/golden/recipe.h"
#include "io/jobs/inputs.h"
#include "io/jobs/outputs.h"
#include "io/jobs/settle_job.h"
#include "io/json/json_document.h"
#include "io/scene/fingerprint.h"
#include "io/scene/scene_hasher.h"
#include "io/state/state_notes.h"

namespace kiln {
namespace {

bool holds_hashes(const std::filesystem::path& golden) { return golden.extension() == ".json"; }

EarlierState earlier_state_of(const Inputs& inputs, const GoldenCase& test) {
  std::vector<std::string> warnings;
  return test.state ? read_earlier_state(JsonDocument(*test.state).root(), inputs.scene, inputs.settle, warnings)
                    : EarlierState{};
}

// The keys of "settle" bear on it too.
Fingerprint settling_fingerprint(const Inputs& inputs, const GoldenCase& test) {
  Fingerprint fingerprint = fingerprint_of(inputs.scene, earlier_state_of(inputs, test).state);
  fingerprint.settings = SceneHasher::hash(fingerprint.settings, inputs.settle);
  fingerprint.recipe = inputs.fingerprint.recipe;
  return fingerprint;
}

// The sink gets the settled scene as one frame. Returns what it missed.
std::vector<std::string> settle_into(const Inputs& inputs, const GoldenCase& test, RunOptions run, FrameSink& sink) {
  EarlierState earlier = earlier_state_of(inputs, test);
  run.start = std::move(earlier.state);
  const Settled settled = settle(inputs.scene, run, inputs.settle, earlier.history);
  show_state(inputs.scene, {.threads = run.threads, .start = settled.state, .fingerprint = run.fingerprint}, sink);
  std::vector<std::string> names;
  for (const RestlessBody& body : settled.restless) names.push_back(name_of(body, inputs.scene));
  if (names.empty()) return {};
  return {"it did not settle in " + number_text(inputs.scene.timing.duration) +
          " s; still awake: " + some_names(names)};
}

}  // namespace

GoldenBake bake_golden(const std::string& name, const GoldenCase& test, const GoldenBakeOptions& options,
                       Listener& listener) {
  const bool settles = test.command == GoldenCommand::kSettle;
  Inputs inputs = settles ? load_inputs({test.scene, test.overrides}, kDefaultSettleLimit)
                          : load_inputs({test.scene, test.overrides, test.state});
  if (settles) inputs.outcomes.clear();
  if (settles) inputs.targets.clear();
  if (settles && test.state) inputs.files.push_back(*test.state);
  inputs.fingerprint.recipe = recipe_text(recipe_of(test, inputs.files));
  if (settles) inputs.fingerprint = settling_fingerprint(inputs, test);
  if (test.form == GoldenForm::kOutcomesOnly && inputs.outcomes.empty() && inputs.targets.empty() && !settles) {
    throw InputError(R"(with "store": "none" only outcomes are tested, and )" + test.scene.string() + " states none");
  }

  std::optional<FrameHashes> golden_hashes;
  std::unique_ptr<CacheReader> golden_cache;
  std::unique_ptr<Comparison> comparison;
  Fingerprint before;
  if (options.golden && holds_hashes(*options.golden)) {
    golden_hashes = read_frame_hashes(*options.golden);
    before = golden_hashes->fingerprint;
  } else if (options.golden) {
    golden_cache = std::make_unique<CacheReader>(*options.golden);
    comparison = std::make_unique<Comparison>(*golden_cache, options.tolerances, "the golden", "the bake");
    before = golden_cache->shot().fingerprint;
  }
  if (!settles) find_pieces(inputs, options.threads, nullptr, listener);
  FrameHasher hasher;
  std::optional<CacheWriter> cache;
  OutcomeWatch outcomes(inputs.outcomes, inputs.scene, inputs.targets);
  OutputSinks sinks(listener);
  sinks.attach(outcomes);
  sinks.attach(hasher);
  if (comparison) sinks.attach(*comparison);
  if (options.cache != nullptr) sinks.attach(cache.emplace(*options.cache));
  const RunOptions run =
      begin_simulation(inputs, options.threads, {(settles ? "settling " : "baking ") + name}, listener);
  std::vector<std::string> misses =
      settles ? settle_into(inputs, test, run, sinks) : misses_of(outcomes.results(bake(inputs.scene, run, sinks)));

  GoldenBake baked{
      .same_recipe = before.inputs == inputs.fingerprint.inputs && before.settings == inputs.fingerprint.settings,
      .has_keys = !before.recipe.empty(),
      .misses = std::move(misses),
      .hashes = hasher.hashes(),
      .contents = hasher.contents()};
  if (comparison) baked.verdict = comparison->verdict();
  if (golden_hashes) {
    Verdict verdict = compare_hashes(*golden_hashes, baked.hashes);
    if (!verdict.same && options.tolerances != Tolerances{}) {
      verdict.findings.emplace_back("hashes are compared exactly; for tolerances, update with --store cache");
    }
    baked.verdict = std::move(verdict);
  }
  return baked;
}

void verify_golden(const std::filesystem::path& golden) {
  if (holds_hashes(golden)) {
    read_frame_hashes(golden);
    return;
  }
  CacheReader cache(golden);
  for (std::int64_t sample = 0; sample < cache.frame_count(); ++sample) cache.read(sample);
}

}  // namespace kiln
