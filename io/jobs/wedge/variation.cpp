#include "io/jobs/wedge/variation.h"
#include "core/base/error.h"
#include "io/jobs/resume/freshness.h"
#include "io/platform/descriptor.h"
#include "io/platform/input_file.h"

namespace kiln {
namespace {

// An absolute path cannot be taken for an option, and serves in the log from any folder.
std::string file_in(const Wedge& wedge, std::size_t index, const std::string& name) {
  return std::filesystem::absolute(wedge.folder_of(index) / name);
}

}  // namespace

OutputOptions outputs_of(const Wedge& wedge, std::size_t index) {
  OutputOptions outputs{.files = {file_in(wedge, index, kVariationCache), file_in(wedge, index, kVariationPreview)},
                        .settings = wedge.options,
                        .forces = wedge.forces};
  for (const std::string& format : wedge.formats) {
    const std::string ending = format == "vdb" ? "####.vdb" : format;
    const std::filesystem::path file = std::filesystem::path(outputs.files[0]).replace_extension(ending);
    if (std::ranges::count(outputs.files, file) == 0) outputs.files.push_back(file);
  }
  return outputs;
}

std::vector<std::string> bake_command_line(const Wedge& wedge, std::size_t index,
                                           const std::filesystem::path& program) {
  std::vector<std::string> words{program, "bake", std::filesystem::absolute(wedge.scene)};
  for (const SceneOverride& change : wedge.overrides(index))
    words.push_back("--set=" + change.path + "=" + change.value);
  if (wedge.state) words.insert(words.end(), {"--state", std::filesystem::absolute(*wedge.state)});
  for (const std::filesystem::path& file : outputs_of(wedge, index).files) words.insert(words.end(), {"-o", file});
  for (const auto& [name, value] : wedge.options) words.insert(words.end(), {name, value});
  if (wedge.forces) words.emplace_back("--forces");
  words.insert(words.end(), {"--report", file_in(wedge, index, kVariationReport), "--resume", "--if-stale"});
  return words;
}

// A bake keeps it beside the first file that it opens.
std::filesystem::path checkpoint_of(const Wedge& wedge, std::size_t index) {
  return file_in(wedge, index, kVariationReport) + ".checkpoint";
}

bool is_up_to_date(const Wedge& wedge, std::size_t index) {
  const std::string report = file_in(wedge, index, kVariationReport);
  if (!std::filesystem::exists(report)) return false;
  const OutputOptions outputs = outputs_of(wedge, index);
  try {
    const Inputs inputs = load_inputs({wedge.scene, wedge.overrides(index), wedge.state});
    Freshness freshness(inputs, outputs);
    freshness.add(report);
    for (const std::filesystem::path& file : outputs.files) freshness.add(file);
    return freshness.all_are_current();
  } catch (const InputError&) {
    return false;  // its bake will say why
  }
}

VariationResult inspect_variation(const Wedge& wedge, std::size_t index) {
  const std::filesystem::path folder = wedge.folder_of(index);
  if (is_up_to_date(wedge, index)) return read_variation_result(folder / kVariationReport);
  if (FolderLock::is_taken(folder)) return {VariationStatus::kRunning};
  if (const std::string error = text_of_file(folder / kVariationError); !error.empty()) {
    return {VariationStatus::kFailed, error.substr(0, error.find_last_not_of('\n') + 1)};
  }
  if (std::filesystem::exists(checkpoint_of(wedge, index))) return {VariationStatus::kStopped};
  return {std::filesystem::exists(folder / kVariationReport) ? VariationStatus::kStale : VariationStatus::kWaiting};
}

}  // namespace kiln
