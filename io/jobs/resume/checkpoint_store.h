// A checkpoint is two files: the saved run, and the frames before it as a cache with no end. The frames reach the disk
// first and only grow, and the run's file is replaced whole, so the two agree whenever the program is killed.
#pragma once

#include "core/run/bake.h"
#include "io/cache/cache_writer.h"
#include "io/jobs/resume/checkpoint_file.h"
#include "io/jobs/resume/checkpoint_history.h"

namespace kiln {

std::filesystem::path frames_path_of(const std::filesystem::path& checkpoint);

// With its frames and the earlier ones.
void remove_checkpoint(const std::filesystem::path& checkpoint);

// Nothing is left on the disk unless `save` is called. All of these throw RunError if the system fails, after which
// the last checkpoint still stands and the writer is fit for nothing.
class CheckpointWriter {
 public:
  // `continues` says that this bake went on from a checkpoint at `path`. The timeline is made at the first save.
  CheckpointWriter(std::filesystem::path path, bool continues, std::function<SceneTimeline()> timeline);

  void begin(const Shot& shot);
  void add(const Frame& frame) { frames_.add(frame); }
  void save(const Pause& pause);

 private:
  std::filesystem::path path_;
  bool continues_;
  std::function<SceneTimeline()> timeline_;
  Checkpoint head_;
  AtomicFile frames_file_;
  CacheWriter frames_{frames_file_};
};

}  // namespace kiln
