// Chooses the checkpoint that a bake goes on from: the latest, or for an edited scene the last before its first change.
#pragma once

#include <span>

#include "io/jobs/resume/checkpoint_file.h"
#include "io/jobs/resume/checkpoint_history.h"

namespace kiln {

struct Resumption {
  std::string refusal;  // why the bake cannot go on; if there is none, the rest is set
  SavedBake saved;
  EarlierTimes earlier;  // that are of this bake too
  std::string account;   // for the user
};

// Takes the frames from the checkpoint's own file or else from one of `caches`. It changes no file. Throws InputError
// if the latest checkpoint is damaged, or is of this very bake and its frames are lost.
Resumption find_resumption(const std::filesystem::path& path, std::span<const std::filesystem::path> caches,
                           const SceneDescription& scene, const RunOptions& options);

}  // namespace kiln
