#include <algorithm>

#include "cli/commands.h"
#include "cli/console.h"

namespace kiln::cli {
namespace {

constexpr std::string_view kClosingSections = R"(.SH ENVIRONMENT
.TP
.B KILN_USD
The program that reads USD and writes binary USD, if it is not kiln\-usd beside kiln or on the PATH.
.TP
.B KILN_SIMD
The instruction set for the solver, of those that
.B kiln about
lists. It changes the speed, and never the result.
.SH EXAMPLES
.nf
kiln init
kiln bake scene.json \-o scene.kiln \-o scene.html
kiln export scene.kiln \-o scene.usda
kiln bake flag.json \-o flag.pc2 \-\-object flag
kiln bake campfire.json \-o campfire.ply
kiln golden check shots \-\-junit results.xml
.fi
.SH SEE ALSO
The whole manual, with the scene format, is in
.I share/doc/kiln
under the prefix that kiln was installed to.
)";

std::string roff_text(std::string_view text) {
  std::string out = text.starts_with('.') || text.starts_with('\'') ? "\\&" : "";
  for (const char c : text) out += c == '\\' ? "\\e" : c == '-' ? "\\-" : std::string(1, c);
  return out;
}

std::string in_bold(std::string_view text) { return "\\fB" + roff_text(text) + "\\fR"; }

std::string roff_spelling(const Option& option, std::size_t most_names) {
  std::string text;
  for (std::size_t i = 0; i < std::min(most_names, option.names.size()); ++i) {
    text += (i == 0 ? "" : ", ") + in_bold(option.names[i]);
  }
  return option.value.empty() ? text : text + (text.empty() ? "" : " ") + "\\fI" + roff_text(option.value) + "\\fR";
}

std::string roff_synopsis(const Command& command) {
  std::string text = in_bold(command.path) + " [\\fIOPTIONS\\fR]";
  for (const Option& option : command.options) {
    if (option.required) text += " " + roff_spelling(option, 1);
    if (!option.required && option.names.empty()) text += " [" + roff_spelling(option, 1) + "]";
  }
  return text + "\n";
}

std::string roff_options(const Command& command, bool with_help) {
  std::string text;
  for (const Option& option : command.options) {
    if (!with_help && std::ranges::count(option.names, "--help") > 0) continue;
    text += ".TP\n" + roff_spelling(option, option.names.size()) + "\n" + roff_text(option.help) + ".\n";
  }
  return text;
}

std::string man_page(const Command& root) {
  std::string synopses, details;
  for (const Command* command : all_commands(root)) {
    if (!command->commands.empty()) continue;
    synopses += (synopses.empty() ? "" : ".br\n") + roff_synopsis(*command);
    details += ".SS " + command->path + "\n" + roff_text(command->help) + ".\n" + roff_options(*command, false);
  }
  return ".TH KILN 1 \"\" \"kiln " KILN_VERSION
         "\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\nkiln \\- bake physics offline\n.SH SYNOPSIS\n" +
         synopses + ".SH DESCRIPTION\n" + roff_text(root.help) +
         "\nResults go to files or to standard output, and logs to standard error.\n.SH OPTIONS\n" +
         roff_options(root, true) + ".SH COMMANDS\n" + details + ".SH EXIT STATUS\n" + roff_text(kExitStatuses) + "\n" +
         std::string(kClosingSections);
}

}  // namespace

Command man_command(const Command& root) {
  return {.name = "man", .help = "Print the man page, as roff", .run = [&root] {
            print_result(man_page(root));
            return ExitStatus::kDone;
          }};
}

}  // namespace kiln::cli
