// The commands and their options as plain values, taken from the parser's own definitions. The man page and shell
// completion are made from these, so neither can fall behind.
#pragma once

#include <string>
#include <vector>

namespace kiln::cli {

struct OptionEntry {
  std::vector<std::string> names;  // with their dashes; none for a positional argument
  std::string value;               // such as "FILE"; empty for a flag
  std::string help;
  bool required = false;
};

struct CommandEntry {
  std::string name;
  std::string path;  // "kiln golden check"
  std::string help;
  std::vector<OptionEntry> options;
  std::vector<CommandEntry> commands;
};

// `App` is CLI::App, whose header is so slow to compile that only main.cpp includes it.
template <class App>
CommandEntry command_tree(const App& app, const std::string& parent = {}) {
  CommandEntry command{app.get_name(), parent + app.get_name(), app.get_description()};
  for (const auto* option : app.get_options()) {
    OptionEntry entry{.help = option->get_description(), .required = option->get_required()};
    for (const std::string& name : option->get_snames()) entry.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) entry.names.push_back("--" + name);
    if (option->get_expected_min() > 0)
      entry.value = entry.names.empty() ? option->get_name() : option->get_type_name();
    command.options.push_back(entry);
  }
  for (const auto* child : app.get_subcommands({}))
    command.commands.push_back(command_tree(*child, command.path + " "));
  return command;
}

// The command and all below it, parents first.
inline std::vector<const CommandEntry*> all_commands(const CommandEntry& root) {
  std::vector<const CommandEntry*> all{&root};
  for (const CommandEntry& command : root.commands) {
    for (const CommandEntry* entry : all_commands(command)) all.push_back(entry);
  }
  return all;
}

std::string man_page(const CommandEntry& root, const std::string& exit_statuses);
std::string completion_script(const CommandEntry& root, const std::string& shell);  // throws InputError

}  // namespace kiln::cli
