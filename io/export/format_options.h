// The fields of ExportOptions by name, with values as text. The command line, wedges and stamps hold them in this form.
#pragma once

#include <span>

#include "io/export/options.h"

namespace kiln {

inline constexpr const char* kEveryFormat = "every format";  // in place of extensions

struct FormatOption {
  const char *name, *value_name, *help;
  const char* extensions;                                          // of the formats that it affects
  void (*take)(const std::string& value, ExportOptions& options);  // throws InputError, saying what was expected
};

std::span<const FormatOption> format_options();

// Names and values, such as {"--usd-layout", "instancer"}.
using FormatSettings = std::vector<std::pair<std::string, std::string>>;

// These throw InputError.
const FormatOption& format_option(const std::string& name);
ExportOptions export_options(const FormatSettings& settings);  // applies them in order

}  // namespace kiln
