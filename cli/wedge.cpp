#include "cli/commands.h"
#include "cli/console.h"
#include "cli/console_listener.h"
#include "cli/shared_options.h"
#include "core/base/error.h"
#include "core/text/text.h"
#include "io/jobs/wedge/collecting.h"
#include "io/jobs/wedge/manifest.h"
#include "io/jobs/wedge/planning.h"
#include "io/jobs/wedge/slurm.h"
#include "io/jobs/wedge/value_list.h"
#include "io/jobs/wedge/variation.h"
#include "io/platform/shell_words.h"

namespace kiln::cli {
namespace {

struct WedgeArguments {
  // What to bake.
  InputOptions input;
  Wedge wedge;  // without what `input` holds

  // How to bake it.
  WedgeBakeOptions baking;
  std::optional<std::string> indices;
  std::vector<std::string> sbatch_options;
  bool plan = false, collect = false, slurm = false, strict = false;
};

void declare_wedge(Command& command, WedgeArguments& arguments) {
  Wedge& wedge = arguments.wedge;
  command.add({"-o", "--output"}, "DIR", "The wedge's folder", store(wedge.folder));
  const TakeValue vary = [&](const std::string& text) { wedge.axes.push_back(read_axis(text)); };
  command.add({"--vary"}, "PATH=VALUES", "A list such as 0.2,0.5 or a range such as 0..1:0.25; may be repeated", vary)
      .repeats = true;
  command.add({"--seeds"}, "VALUES", "Vary the scene's seed, as in 1..8", [&](const std::string& text) {
    wedge.axes.push_back({"seed", read_value_list(text, "--seeds " + text)});
  });
  const TakeValue format = [&](const std::string& name) {
    wedge.formats.push_back(lower_case(name).substr(name.starts_with('.') ? 1 : 0));
  };
  command
      .add({"--format"}, "NAME", "Also write each variation as: usda, usdc, glb, csv, json, chan, pc2 or ply", format)
      .repeats = true;
  add_scene_options(command, arguments.input, "The scene, or the folder of a wedge to continue");
  add_frame_options(command, arguments.input);
  add_state_option(command, arguments.input.state);
  add_forces_option(command, wedge.forces);
  add_format_options(command, wedge.options);

  command.add({"--index"}, "N", "Bake only this variation, from 0, or a list or range of them",
              store(arguments.indices));
  command.add_flag("--plan", "Bake nothing; print the number of variations", arguments.plan).excludes = {"--index"};
  command.add_flag("--slurm", "Submit what is missing as a job array; print its id", arguments.slurm).excludes = {
      "--index"};
  Option& sbatch = command.add({"--sbatch"}, "OPTION", "Pass this to sbatch, as in --sbatch=--time=30; may be repeated",
                               append(arguments.sbatch_options));
  sbatch.repeats = true;
  sbatch.needs = {"--slurm"};
  Option& collect =
      command.add_flag("--collect", "Bake nothing; write the table and the page from what is there", arguments.collect);
  collect.excludes = {"--index", "--plan", "--slurm"};
  WedgeBakeOptions& baking = arguments.baking;
  command.add({"-j", "--jobs"}, "N", "Variations at a time; 0, the default, is one per core", &baking.jobs).most = 1e6;
  add_threads_option(command, baking.threads).help =
      "For each variation; by default they share the cores, or 1 on Slurm";
  add_checkpoint_interval_option(command, baking.checkpoint_interval);
  command.add_flag("--strict", "Exit with 1 if a variation misses an outcome", arguments.strict);
}

// Reads the wedge that a folder holds, or checks a new one and writes its manifest. If it throws, nothing has changed.
Wedge open_wedge(const WedgeArguments& arguments, Listener& listener) {
  const InputOptions& input = arguments.input;
  Wedge wedge = arguments.wedge;
  const std::optional<std::filesystem::path> stored = wedge_folder_at(input.scene);
  if (stored) {
    if (!wedge.folder.empty() || !wedge.axes.empty() || !wedge.formats.empty() || !wedge.options.empty() ||
        wedge.forces || input.state || !input.overrides.empty()) {
      throw InputError(input.scene.string() + " is a wedge, whose manifest says what to bake; to change that, give " +
                       "the scene, -o and all of the options again");
    }
    wedge = read_manifest(*stored);
  } else {
    if (wedge.folder.empty()) throw InputError("name a folder for the wedge, as in -o tries");
    wedge.scene = input.scene;
    wedge.state = input.state;
    wedge.fixed = input.overrides;
    check_wedge(wedge);
  }
  chosen_indices(wedge, arguments.indices);  // refuses a bad one
  const bool changes = !stored && !is_planned(wedge);
  if (changes || !arguments.indices) try_values(wedge, listener);
  if (changes) save_plan(wedge);
  return wedge;
}

std::string on_one_line(const std::string& text) {
  const bool is_plain = std::ranges::none_of(text, [](unsigned char c) { return std::iscntrl(c) != 0; });
  return is_plain ? text : in_quotes(text);
}

std::string results_table(const Wedge& wedge, std::span<const VariationResult> results) {
  std::vector<std::vector<std::string>> rows{{"index"}};
  for (std::size_t axis = 0; axis < wedge.axes.size(); ++axis) rows[0].push_back(on_one_line(wedge.label(axis)));
  rows[0].insert(rows[0].end(), {"status", "awake", "overlap", "warnings", "note"});
  for (std::size_t index = 0; index < results.size(); ++index) {
    const VariationResult& result = results[index];
    std::vector<std::string>& cells = rows.emplace_back(1, std::to_string(index));
    for (std::size_t axis = 0; axis < wedge.axes.size(); ++axis) cells.push_back(on_one_line(wedge.value(index, axis)));
    cells.emplace_back(result.word());
    if (result.is_baked()) {
      cells.insert(cells.end(),
                   {number_text(result.awake_at_end), rounded_text(result.deepest_overlap, 2) + " " + result.units,
                    std::to_string(result.warnings)});
    }
    if (result.note.empty()) continue;
    cells.resize(rows[0].size() - 1);
    cells.push_back(on_one_line(result.note));
  }
  return table_text(rows);
}

std::string tally_text(std::span<const VariationResult> results) {
  std::string text;
  for (const std::string_view word : kVariationStatusWords) {
    const auto count = std::ranges::count(results, word, &VariationResult::word);
    if (count > 0) text.append(text.empty() ? ": " : ", ").append(std::to_string(count) + " ").append(word);
  }
  return counted(std::ssize(results), "variation") + text;
}

ExitStatus status_of(const VariationResult& result, bool strict) {
  if (result.status == VariationStatus::kFailed) return ExitStatus::kRunFailed;
  const bool passes = strict ? result.status == VariationStatus::kDone : result.is_baked();
  return passes ? ExitStatus::kDone : ExitStatus::kCheckFailed;
}

ExitStatus collect_and_print(const Wedge& wedge, bool strict, Listener& listener) {
  const std::vector<VariationResult> results = collect_wedge(wedge, listener);
  print_result(results_table(wedge, results));
  log_info(tally_text(results));
  ExitStatus worst = ExitStatus::kDone;
  for (const VariationResult& result : results) worst = std::max(worst, status_of(result, strict));
  return worst;
}

ExitStatus bake_here(const Wedge& wedge, const WedgeArguments& arguments, Listener& listener) {
  const std::vector<std::size_t> chosen = chosen_indices(wedge, arguments.indices);
  const ExitStatus baking = bake_variations(wedge, chosen, arguments.baking, listener);
  ExitStatus verdict = ExitStatus::kDone;
  if (arguments.indices) {
    collect_if_last(wedge.folder, listener);
    for (const std::size_t index : chosen) {
      if (arguments.strict) verdict = std::max(verdict, status_of(inspect_variation(wedge, index), /*strict=*/true));
    }
  } else {
    verdict = collect_and_print(wedge, arguments.strict, listener);
  }
  return baking == ExitStatus::kDone ? verdict : baking;
}

void submit_and_print(const Wedge& wedge, const std::vector<std::string>& sbatch_options) {
  const auto [id, failed] = submit_job_script(wedge, sbatch_options);
  if (id.empty()) return;
  print_result(id + "\n");
  log_info("submitted job " + id + ", whose last task writes " + (wedge.folder / kWedgePage).string() +
           "\nto see how far it is: kiln wedge " + shell_path(wedge.folder) + " --collect");
  if (failed) throw RunError("a task of job " + id + " failed; see " + (wedge.folder / kSlurmLogs).string());
}

// Brings the table and the page up to date, and leaves the baking to a farm.
ExitStatus hand_over(const Wedge& wedge, const WedgeArguments& arguments, Listener& listener) {
  const std::vector<VariationResult> results = collect_wedge(wedge, listener);
  log_info(tally_text(results));
  std::vector<std::size_t> missing = chosen_indices(wedge, std::nullopt);
  std::erase_if(missing, [&](std::size_t index) { return results[index].is_baked(); });
  if (arguments.slurm && missing.empty()) log_info("nothing to submit: every output is up to date");
  if (arguments.slurm && !missing.empty()) {
    write_job_script(wedge, missing, arguments.baking);
    if (arguments.plan) {
      log_info("wrote " + (wedge.folder / kWedgeJobScript).string());
    } else {
      submit_and_print(wedge, arguments.sbatch_options);
    }
  }
  if (arguments.plan) print_result(std::to_string(wedge.size()) + "\n");
  return ExitStatus::kDone;
}

ExitStatus run_wedge(const WedgeArguments& arguments) {
  ConsoleListener console;
  const Wedge wedge = open_wedge(arguments, console);
  if (arguments.collect) return collect_and_print(wedge, arguments.strict, console);
  return arguments.plan || arguments.slurm ? hand_over(wedge, arguments, console)
                                           : bake_here(wedge, arguments, console);
}

}  // namespace

Command wedge_command() {
  return make_command("wedge", "Bake variations of a scene (a parameter sweep), here or on a render farm",
                      declare_wedge, run_wedge);
}

}  // namespace kiln::cli
