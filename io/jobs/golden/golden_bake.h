// One test in a folder of goldens: a bake of its scene, held against the golden that is there.
#pragma once

#include "io/jobs/golden/frame_hashes.h"
#include "io/jobs/golden/golden_case.h"
#include "io/jobs/listener.h"
#include "io/platform/atomic_file.h"

namespace kiln {

struct GoldenBake {
  std::optional<Verdict> verdict;   // if there was a golden to compare with
  bool same_recipe = false;         // the golden has the bake's inputs and settings
  bool has_keys = false;            // the golden lists them
  std::vector<std::string> misses;  // of the scene's outcomes
  FrameHashes hashes;
  std::string contents;  // "3 bodies"
};

struct GoldenBakeOptions {
  std::optional<std::filesystem::path> golden;  // in either form
  Tolerances tolerances{};
  AtomicFile* cache = nullptr;  // where the bake is also written
  int threads = 0;
};

GoldenBake bake_golden(const std::string& name, const GoldenCase& test, const GoldenBakeOptions& options,
                       Listener& listener);

// Throws InputError unless all of a golden can be read.
void verify_golden(const std::filesystem::path& golden);

}  // namespace kiln
