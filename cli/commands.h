// The commands, each with its parsed arguments. Only main.cpp knows how those are spelt.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/export/formats.h"
#include "io/scene/read_scene.h"

namespace kiln::cli {

enum class ExitStatus : std::uint8_t { kDone = 0, kCheckFailed = 1, kBadInput = 2, kRunFailed = 3 };

// What bake and settle share.
struct RunArguments {
  std::string scene;
  std::vector<SceneOverride> overrides;
  std::optional<std::string> state, report;
  int threads = 0;
};

struct ExportOption;

// What bake and export share.
struct OutputArguments {
  std::vector<std::string> files;
  std::optional<std::string> events, joint_loads;
  std::vector<std::pair<const ExportOption*, std::string>> options;  // with their values

  bool names_a_file() const { return !files.empty() || events || joint_loads; }
};

struct ResumeArguments {
  bool resume = false, if_stale = false, no_checkpoint = false;
  std::optional<std::string> checkpoint;
  double interval = 60;  // s on the wall clock; 0 is after every frame
};

struct ExportArguments {
  std::string cache;
  std::optional<std::string> frames;
  bool salvage = false;
};

struct CheckArguments {
  bool json = false;
  bool strict = false;  // any advice fails the check
};

ExitStatus run_bake(const RunArguments& arguments, const OutputArguments& outputs, const ResumeArguments& resume);
ExitStatus run_settle(const RunArguments& arguments, const OutputArguments& outputs, bool write_unsettled);
ExitStatus run_export(const ExportArguments& arguments, const OutputArguments& outputs);
ExitStatus run_check(const RunArguments& arguments, const CheckArguments& check);
ExitStatus run_probe(const RunArguments& arguments, const std::vector<std::string>& places);
ExitStatus run_info(const std::string& file);

}  // namespace kiln::cli
