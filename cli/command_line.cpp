// The only file that includes CLI11, which is slow to compile.
#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "core/base/error.h"
#include "core/text/text.h"

namespace kiln::cli {
namespace {

CLI::Option* add_option(CLI::App& app, const Option& option) {
  const std::string names = option.names.empty() ? option.value : joined(option.names, ",");
  if (const auto* flag = std::get_if<bool*>(&option.target)) return app.add_flag(names, **flag, option.help);
  CLI::Option* added = nullptr;
  if (const auto* whole = std::get_if<int*>(&option.target)) {
    added = app.add_option(names, **whole, option.help)
                ->check(CLI::Range(0, static_cast<int>(option.most)).description(""));
  } else if (const auto* real = std::get_if<double*>(&option.target)) {
    added = app.add_option(names, **real, option.help)->check(CLI::Range(0.0, option.most).description(""));
  } else if (option.repeats) {
    added = app.add_option(names, CLI::callback_t{}, option.help)->each(std::get<TakeValue>(option.target));
  } else {
    added = app.add_option_function<std::string>(names, std::get<TakeValue>(option.target), option.help);
  }
  if (option.names.empty()) return added->type_name("");
  return (option.repeats ? added->take_all() : added->take_last())->type_name(option.value);
}

void add_options(CLI::App& app, const Command& command) {
  for (const Option& option : command.options) {
    if (std::holds_alternative<std::monostate>(option.target)) continue;  // CLI11 has its own
    CLI::Option* added = add_option(app, option)->required(option.required);
    if (!option.group.empty()) added->group(option.group);
    for (const std::string& name : option.needs) added->needs(app.get_option(name));
    for (const std::string& name : option.excludes) added->excludes(app.get_option(name));
  }
}

void add_command(CLI::App& app, const Command& command, const Command*& chosen) {
  app.preparse_callback([&](std::size_t) { add_options(app, command); });  // so that only the chosen one costs time
  for (const Command& child : command.commands) add_command(*app.add_subcommand(child.name, child.help), child, chosen);
  if (command.run) {
    app.callback([&] { chosen = &command; });
  } else {
    app.require_subcommand(1);
  }
}

// Names a misspelt command or option, which CLI11 would report as something else.
std::string usage_error_text(CLI::App& app, const CLI::ParseError& error) {
  CLI::App* chosen = &app;
  std::string path = "kiln";
  while (!chosen->get_subcommands().empty()) {
    chosen = chosen->get_subcommands().front();
    path += " " + chosen->get_name();
  }
  const std::vector<std::string> extras = app.remaining(/*recurse=*/true);
  const std::string help = "\nRun " + path + " --help for usage.";
  if (extras.empty()) return error.what() + help;

  std::vector<std::string> known;
  for (const CLI::App* command : chosen->get_subcommands({})) known.push_back(command->get_name());
  const bool wants_command = !known.empty();
  for (const CLI::Option* option : chosen->get_options()) known.push_back(option->get_name());
  const std::string& word = extras.front();
  const std::string nearest(nearest_word(word, std::vector<std::string_view>(known.begin(), known.end())));
  const std::string kind = word.starts_with('-') ? "unknown option "
                           : wants_command       ? "unknown command "
                                                 : "unexpected argument ";
  return kind + word + (nearest.empty() ? "" : "; did you mean " + nearest + "?") + help;
}

}  // namespace

const Command* parse_command_line(const Command& root, int argc, char** argv) {
  CLI::App app(root.help, root.name);
  app.set_version_flag("--version", "kiln " KILN_VERSION);
  app.footer(std::string("Exit status: ") + kExitStatuses);
  const Command* chosen = nullptr;
  add_command(app, root, chosen);
  std::vector<const char*> words(argv, argv + argc);
  if (argc > 1 && std::string_view(words[1]) == "help") {  // kiln help bake is kiln bake --help
    words.erase(words.begin() + 1);
    if (argc > 2 && std::ranges::count(root.commands, argv[2], &Command::name) == 0)
      throw InputError("there is no command " + in_quotes(argv[2]) + "; kiln help lists them");
    words.push_back("--help");
  }
  try {
    app.parse(static_cast<int>(words.size()), words.data());
  } catch (const CLI::Success& request) {
    app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    throw InputError(argc > 1 ? usage_error_text(app, error) : "give a command\n\n" + app.help());
  }
  return chosen;
}

}  // namespace kiln::cli
