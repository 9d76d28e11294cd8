// `kiln golden check` and `kiln golden update`. One bad test does not keep the others from running.
#pragma once

#include "io/jobs/exit_status.h"
#include "io/jobs/golden/golden_case.h"
#include "io/jobs/listener.h"

namespace kiln {

struct GoldenResult {
  std::string word;  // passed, failed, new, changed, unchanged, refused or in error
  ExitStatus status = ExitStatus::kDone;
  std::vector<std::string> lines;
  std::string name;
};

struct GoldenOptions {
  std::filesystem::path folder;
  std::vector<std::string> only;  // patterns of names
  int threads = 0;
  std::function<void(const GoldenResult&)> on_result;  // as each test ends

  // For checking.
  Tolerances tolerances{};                     // of the tests that state none
  std::optional<std::filesystem::path> junit;  // a file for the results
  std::optional<std::filesystem::path> keep;   // a folder for the cache and the page of each test that fails

  // For updating.
  std::optional<GoldenForm> store;
};

std::vector<GoldenResult> check_goldens(const GoldenOptions& options, Listener& listener);
std::vector<GoldenResult> update_goldens(const GoldenOptions& options, Listener& listener);

}  // namespace kiln
