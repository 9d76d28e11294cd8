// The options that `bake` and `export` pass on to the formats.
#pragma once

#include <span>
#include <string>

#include "cli/commands.h"

namespace kiln::cli {

struct ExportOption {
  const char *name, *value_name, *help;
  const char* extensions;                                          // of the formats that it affects
  void (*take)(const std::string& value, ExportOptions& options);  // throws InputError, saying what was expected
};

std::span<const ExportOption> export_options();

// Applies the options as they were given. One that affects none of the outputs gets a warning.
ExportOptions read_export_options(const OutputArguments& arguments);

}  // namespace kiln::cli
