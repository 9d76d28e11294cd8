#include "cli/console.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "core/base/error.h"

namespace kiln::cli {
namespace {

std::atomic<bool> status_line_is_shown = false;  // an exporter may warn from a thread of its own

// Messages quote users' files, whose control characters must not reach the terminal.
void log_line(spdlog::level::level_enum level, std::string_view prefix, std::string_view message) {
  std::string line(prefix);
  for (const char c : message) line += (static_cast<unsigned char>(c) < ' ' && c != '\n') || c == '\x7f' ? '?' : c;
  wipe_status_line();
  spdlog::default_logger_raw()->log(level, spdlog::string_view_t(line));
}

}  // namespace

void set_up_console(const Verbosity& verbosity) {
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("kiln", std::make_shared<spdlog::sinks::stderr_sink_mt>()));
  spdlog::set_pattern("%v");
  spdlog::set_level(verbosity.quiet     ? spdlog::level::err
                    : verbosity.verbose ? spdlog::level::debug
                                        : spdlog::level::info);
}

void log_detail(std::string_view message) { log_line(spdlog::level::debug, "", message); }
void log_info(std::string_view message) { log_line(spdlog::level::info, "", message); }
void log_warning(std::string_view message) { log_line(spdlog::level::warn, "warning: ", message); }
void log_error(std::string_view message) { log_line(spdlog::level::err, "error: ", message); }

int terminal_columns() {
  constexpr int kUsualColumns = 80;
  const char* terminal = std::getenv("TERM");
  const bool is_dumb = terminal != nullptr && std::string_view(terminal) == "dumb";
  if (isatty(STDERR_FILENO) == 0 || is_dumb || !spdlog::should_log(spdlog::level::info)) return 0;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : kUsualColumns;
}

void draw_status_line(const std::string& line) {
  std::fputs(("\r" + line + "\x1b[K").c_str(), stderr);
  status_line_is_shown = !line.empty();
}

void wipe_status_line() {
  if (status_line_is_shown) draw_status_line("");
}

void print_result(std::string_view text) {
  wipe_status_line();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw RunError("cannot write to standard output");
  }
}

std::string table_text(const std::vector<std::vector<std::string>>& rows) {
  constexpr std::size_t kWidestColumn = 40;  // a longer cell pushes the rest of its own line along
  std::vector<std::size_t> widths;
  for (const std::vector<std::string>& cells : rows) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (std::size_t i = 0; i < cells.size(); ++i) widths[i] = std::clamp(cells[i].size(), widths[i], kWidestColumn);
  }
  std::string text;
  for (const std::vector<std::string>& cells : rows) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      text.append("  ").append(cells[i]);
      if (i + 1 < cells.size()) text.append(std::max(widths[i], cells[i].size()) - cells[i].size(), ' ');
    }
    text += '\n';
  }
  return text;
}

std::string table_row(std::string_view label, std::string_view value) {
  constexpr std::size_t kValueColumn = 20;
  std::string row = "  " + std::string(label) + " ";
  row.resize(std::max(row.size(), kValueColumn), ' ');
  return row.append(value);
}

}  // namespace kiln::cli
