// Logs and progress, which all go to standard error.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kiln::cli {

struct Verbosity {
  bool quiet = false;    // only errors are shown
  bool verbose = false;  // details are shown too
};

void set_up_console(const Verbosity& verbosity);

void log_detail(std::string_view message);
void log_info(std::string_view message);
void log_warning(std::string_view message);
void log_error(std::string_view message);

// The width of the terminal that progress can be drawn on, or 0 if there is none.
int terminal_columns();

// Draws a line over the last one drawn. The next message or result wipes it.
void draw_status_line(const std::string& line);
void wipe_status_line();

// A result, on standard output. Throws RunError if it cannot be written.
void print_result(std::string_view text);

// "  label      value", with the values of successive rows in a column.
std::string table_row(std::string_view label, std::string_view value);
inline std::string row(std::string_view label, std::string_view value) { return table_row(label, value) + "\n"; }

// Lines of cells, in columns.
std::string table_text(const std::vector<std::vector<std::string>>& rows);

}  // namespace kiln::cli
