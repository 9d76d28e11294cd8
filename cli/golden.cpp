#include "cli/commands.h"
#include "cli/console.h"
#include "cli/console_listener.h"
#include "cli/shared_options.h"
#include "core/base/error.h"
#include "core/text/text.h"
#include "io/jobs/golden/golden_job.h"

namespace kiln::cli {
namespace {

void print_golden_result(const GoldenResult& result) {
  constexpr std::size_t kNameColumn = 11;
  std::string text = result.word + std::string(kNameColumn - result.word.size(), ' ') + result.name + "\n";
  for (const std::string& line : result.lines) text += std::string(kNameColumn + 2, ' ') + line + "\n";
  print_result(text);
}

// Prints the totals, and returns the worst status.
ExitStatus sum_up(const std::vector<GoldenResult>& results) {
  std::map<std::string, int> counts;
  for (const GoldenResult& result : results) ++counts[result.word];
  std::string text;
  for (const auto& [word, count] : counts) text += (text.empty() ? ": " : ", ") + std::to_string(count) + " " + word;
  print_result(counted(std::ssize(results), "test") + text + "\n");
  return std::ranges::max_element(results, {}, &GoldenResult::status)->status;
}

void declare_golden(Command& command, GoldenOptions& options) {
  options.on_result = print_golden_result;
  command.add_argument("DIR", "The folder of scenes and goldens", store(options.folder));
  command
      .add({"--only"}, "PATTERN", "Only the tests of this name; * is a wildcard; may be repeated", append(options.only))
      .repeats = true;
  add_threads_option(command, options.threads);
}

void declare_golden_check(Command& command, GoldenOptions& options) {
  declare_golden(command, options);
  command.add({"--junit"}, "FILE", "Write the results as JUnit XML", store(options.junit));
  command.add({"--keep"}, "DIR", "Write the cache and a preview of each failed test here", store(options.keep));
  add_tolerance_options(command, options.tolerances);
}

void declare_golden_update(Command& command, GoldenOptions& options) {
  declare_golden(command, options);
  command.add({"--store"}, "NAME", "The form of the goldens: cache (for new ones, the default) or hashes",
              [&](const std::string& text) {
                const std::string word = lower_case(text);
                if (word != "cache" && word != "hashes") throw InputError("--store " + text + ": use cache or hashes");
                options.store = word == "cache" ? GoldenForm::kCache : GoldenForm::kHashes;
              });
}

template <auto job>
ExitStatus run_golden(const GoldenOptions& options) {
  ConsoleListener console;
  return sum_up(job(options, console));
}

}  // namespace

Command golden_command() {
  Command golden{"golden", "Regression tests: compare a folder of scenes with their stored bakes, the goldens"};
  golden.commands = {make_command("check", "Bake each scene, and compare it with its golden", declare_golden_check,
                                  run_golden<check_goldens>),
                     make_command("update", "Bake each scene, write its golden, and say what changed",
                                  declare_golden_update, run_golden<update_goldens>)};
  return golden;
}

}  // namespace kiln::cli
