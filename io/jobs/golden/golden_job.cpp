#include "io/jobs/golden/golden_job.h"
#include "core/base/error.h"
#include "core/text/text.h"
#include "io/jobs/golden/failure_page.h"
#include "io/jobs/golden/golden_bake.h"
#include "io/jobs/golden/junit.h"
#include "io/jobs/outputs.h"
#include "io/platform/input_file.h"

namespace kiln {
namespace {

namespace fs = std::filesystem;

using CaseRunner = GoldenResult (*)(const fs::path& file, const GoldenCase& test, const GoldenOptions&, Listener&);

GoldenForm other_form(GoldenForm form) { return form == GoldenForm::kCache ? GoldenForm::kHashes : GoldenForm::kCache; }

// The form that the case asks for, or else the one that its golden has, or else a cache.
GoldenForm form_of(const fs::path& file, const GoldenCase& test) {
  const bool has_only_hashes =
      fs::exists(golden_path(file, GoldenForm::kHashes)) && !fs::exists(golden_path(file, GoldenForm::kCache));
  return test.form.value_or(has_only_hashes ? GoldenForm::kHashes : GoldenForm::kCache);
}

std::vector<fs::path> chosen_cases(const GoldenOptions& options, Listener& listener) {
  GoldenFolder folder = list_golden_folder(options.folder);
  for (const fs::path& orphan : folder.orphans) {
    listener.warning(orphan.string() + " belongs to no scene; delete it, or bring the scene back");
  }
  const auto is_match = [](const std::string& pattern, const fs::path& file) {
    return matches(pattern, file.stem().string());
  };
  for (const std::string& pattern : options.only) {
    if (std::ranges::any_of(folder.cases, [&](const fs::path& file) { return is_match(pattern, file); })) continue;
    throw InputError("--only " + pattern + ": no test in " + options.folder.string() +
                     " has such a name; leave out .json");
  }
  if (options.only.empty()) return folder.cases;
  std::erase_if(folder.cases, [&](const fs::path& file) {
    return std::ranges::none_of(options.only, [&](const std::string& pattern) { return is_match(pattern, file); });
  });
  return folder.cases;
}

std::vector<GoldenResult> run_cases(const std::vector<fs::path>& files, CaseRunner run_case,
                                    const GoldenOptions& options, Listener& listener) {
  std::vector<GoldenResult> results;
  for (const fs::path& file : files) {
    GoldenResult result;
    try {
      result = run_case(file, read_golden_case(file), options, listener);
    } catch (const InputError& error) {
      result = {"in error", ExitStatus::kBadInput, {error.what()}};
    } catch (const RunError& error) {
      result = {"in error", ExitStatus::kRunFailed, {error.what()}};
    }
    result.name = file.stem().string();
    if (options.on_result) options.on_result(result);
    results.push_back(std::move(result));
  }
  return results;
}

// Paths in messages are made relative to the folder, so that the file is the same wherever that lies.
std::string junit_of(const std::vector<GoldenResult>& results, const fs::path& folder) {
  const std::string prefix = (folder / "").string();
  std::vector<JunitCase> cases;
  for (const GoldenResult& result : results) {
    const auto state = result.status == ExitStatus::kDone          ? JunitCase::State::kPassed
                       : result.status == ExitStatus::kCheckFailed ? JunitCase::State::kFailed
                                                                   : JunitCase::State::kError;
    cases.push_back({result.name, state, result.lines});
    if (!folder.is_absolute()) continue;
    for (std::string& line : cases.back().lines) {
      for (std::size_t at = 0; (at = line.find(prefix, at)) != std::string::npos;) line.erase(at, prefix.size());
    }
  }
  return junit_text(file_identity(folder).filename().string(), cases);
}

GoldenResult check_case(const fs::path& file, const GoldenCase& test, const GoldenOptions& options,
                        Listener& listener) {
  const GoldenForm form = form_of(file, test);
  const fs::path golden = golden_path(file, form);
  const bool is_missing = form != GoldenForm::kOutcomesOnly && !fs::exists(golden);
  std::optional<AtomicFile> kept;
  if (options.keep) kept.emplace(*options.keep / (file.stem().string() + ".kiln"));
  const GoldenBake baked =
      bake_golden(file.stem().string(), test,
                  {.golden = form == GoldenForm::kOutcomesOnly || is_missing ? std::nullopt : std::optional(golden),
                   .tolerances = test.tolerances.value_or(options.tolerances),
                   .cache = kept ? &*kept : nullptr,
                   .threads = options.threads},
                  listener);
  std::vector<std::string> faults = baked.misses;
  if (is_missing) faults.push_back("the golden " + golden.filename().string() + " is missing; run kiln golden update");
  if (baked.verdict && !baked.verdict->same) std::ranges::copy(baked.verdict->findings, std::back_inserter(faults));
  if (faults.empty()) {
    const bool is_news = baked.verdict && (!baked.same_recipe || baked.verdict->findings.size() > 1);
    return {"passed", ExitStatus::kDone, is_news ? baked.verdict->findings : faults};
  }
  if (kept) {
    kept->commit();
    const bool has_golden = form != GoldenForm::kOutcomesOnly;
    faults.push_back(write_failure_page(kept->path(), has_golden ? golden : fs::path(), faults));
  }
  return {"failed", ExitStatus::kCheckFailed, std::move(faults)};
}

GoldenResult update_case(const fs::path& file, const GoldenCase& test, const GoldenOptions& options,
                         Listener& listener) {
  const GoldenForm form = test.form.value_or(options.store.value_or(form_of(file, test)));
  const fs::path golden = golden_path(file, form), other = golden_path(file, other_form(form));
  GoldenBakeOptions baking{.threads = options.threads};
  std::vector<std::string> lines;
  const bool had_one = fs::exists(golden) || fs::exists(other);
  try {
    if (had_one && form != GoldenForm::kOutcomesOnly)
      verify_golden(baking.golden.emplace(fs::exists(golden) ? golden : other));
  } catch (const InputError&) {
    baking.golden.reset();
    lines.emplace_back("the old golden could not be read");
  }
  std::optional<AtomicFile> written;
  if (form != GoldenForm::kOutcomesOnly) written.emplace(golden);
  if (form == GoldenForm::kCache) baking.cache = &*written;
  const GoldenBake baked = bake_golden(file.stem().string(), test, baking, listener);
  if (!baked.misses.empty()) return {"refused", ExitStatus::kCheckFailed, baked.misses};

  // A new solver that gives the same frames changes no file, so a review shows only what moved.
  const bool same_frames = baked.verdict && baked.verdict->same;
  if (!written || (same_frames && baked.same_recipe && baked.has_keys && baking.golden == golden)) return {"unchanged"};
  if (form == GoldenForm::kHashes) written->write(frame_hashes_text(baked.hashes));
  written->commit();
  fs::remove(other);
  if (same_frames) lines.emplace_back("the frames are the same");
  if (baked.verdict) std::ranges::copy(baked.verdict->findings, std::back_inserter(lines));
  lines.push_back("wrote " + golden.filename().string() + ": " + counted(std::ssize(baked.hashes.frames), "frame") +
                  " of " + baked.contents + ", " + size_text(written->size()));
  return {had_one ? "changed" : "new", ExitStatus::kDone, std::move(lines)};
}

}  // namespace

std::vector<GoldenResult> check_goldens(const GoldenOptions& options, Listener& listener) {
  const std::vector<fs::path> cases = chosen_cases(options, listener);
  OutputFiles files(cases);
  for (const fs::path& file : cases) {
    for (const GoldenForm form : {GoldenForm::kCache, GoldenForm::kHashes}) files.protect(golden_path(file, form));
  }
  if (options.keep) make_folder(*options.keep);
  AtomicFile* junit = options.junit ? &files.open(*options.junit) : nullptr;
  std::vector<GoldenResult> results = run_cases(cases, check_case, options, listener);
  if (junit != nullptr) junit->write(junit_of(results, options.folder));
  commit_outputs(files, listener);
  return results;
}

std::vector<GoldenResult> update_goldens(const GoldenOptions& options, Listener& listener) {
  return run_cases(chosen_cases(options, listener), update_case, options, listener);
}

}  // namespace kiln
