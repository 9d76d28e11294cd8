#include "cli/commands.h"
#include "cli/console.h"
#include "cli/shared_options.h"
#include "core/base/error.h"
#include "io/cache/cache_reader.h"
#include "io/jobs/golden/state_comparison.h"
#include "io/json/json_document.h"
#include "io/platform/input_file.h"
#include "io/state/state_file.h"

namespace kiln::cli {
namespace {

struct DiffArguments {
  std::string first, second;
  Tolerances tolerances{};
};

void declare_diff(Command& command, DiffArguments& arguments) {
  command.add_argument("A", "A cache or a state", store(arguments.first));
  command.add_argument("B", "The one to compare it with", store(arguments.second));
  add_tolerance_options(command, arguments.tolerances);
}

// `contents` says what was compared.
Verdict compare_caches(const DiffArguments& arguments, std::string& contents) {
  CacheReader first(arguments.first), second(arguments.second);
  Comparison comparison(first, arguments.tolerances, arguments.first, arguments.second);
  comparison.begin(second.shot());
  for (std::int64_t sample = 0; sample < second.frame_count(); ++sample) comparison.add(second.read(sample));
  comparison.finish();
  contents = counted(first.frame_count(), "frame") + " of " + contents_text(first.shot());
  return comparison.verdict();
}

Verdict compare_state_files(const DiffArguments& arguments, std::string& contents) {
  const JsonDocument first(arguments.first), second(arguments.second);
  Verdict verdict = compare_states(first.root(), second.root(), arguments.tolerances);
  contents = counted(summarise_state(first.root()).bodies, "body", "bodies");
  return verdict;
}

ExitStatus run_diff(const DiffArguments& arguments) {
  const auto is_state = [](const std::string& file) {
    return lower_extension(file) == ".json" && !has_cache_signature(file);
  };
  if (is_state(arguments.first) != is_state(arguments.second))
    throw InputError("a state cannot be compared with a cache; give two of a kind");
  std::string contents;
  const Verdict verdict = (is_state(arguments.first) ? compare_state_files : compare_caches)(arguments, contents);
  std::string text = arguments.first + " and " + arguments.second;
  if (verdict.same) {
    text += (arguments.tolerances == Tolerances{} ? " are the same: " : " agree within the tolerances: ") + contents;
  } else {
    text += " differ";
  }
  for (const std::string& finding : verdict.findings) text += "\n  " + finding;
  print_result(text + "\n");
  return verdict.same ? ExitStatus::kDone : ExitStatus::kCheckFailed;
}

}  // namespace

Command diff_command() {
  return make_command("diff", "Compare two caches or two states, exactly or to tolerances", declare_diff, run_diff);
}

}  // namespace kiln::cli
