#pragma once

#include <atomic>

#include "io/jobs/bake_job.h"
#include "io/jobs/resume/checkpoint_store.h"
#include "io/jobs/resume/resumption.h"
#include "io/platform/interruption.h"

namespace kiln {

// Stands between a bake and its outputs. It resumes from a checkpoint if asked to, and saves new ones at intervals and
// when a signal comes. A checkpoint that cannot be written does not stop the bake.
class Checkpointing : private FrameSink {
 public:
  // `files` are the bake's, all opened.
  Checkpointing(const BakeOptions& options, OutputFiles& files, Listener& listener);

  Report bake(const SceneDescription& scene, RunOptions options, FrameSink& outputs);

  // Once the outputs are in place, removes what is of no more use.
  void tidy() const;

 private:
  std::optional<Resumption> load(const SceneDescription& scene, const RunOptions& options) const;
  void note_earlier_checkpoint() const;
  void pause(const Pause& pause);
  bool is_for_history(const Pause& pause) const;
  bool is_due(const Pause& pause) const;
  void try_writing(const std::function<void()>& write);

  void begin(const Shot& shot) override;
  void add(const Frame& frame) override;
  void finish() override { outputs_->finish(); }

  const CheckpointOptions& options_;
  bool may_start_over_;  // if the checkpoint is of another bake
  Listener& listener_;
  std::filesystem::path path_;                 // empty if there is no place for a checkpoint
  std::vector<std::filesystem::path> caches_;  // among the outputs
  FrameSink* outputs_ = nullptr;
  std::optional<CheckpointWriter> writer_;
  std::optional<CheckpointHistory> history_;  // whenever there is a writer
  std::atomic<bool> frames_have_failed_ = false;
  std::exception_ptr frames_failure_;
  std::optional<PoliteInterruption> polite_;
  Stopwatch since_saved_;
  std::int64_t saved_samples_ = 0;
  bool has_checkpoint_ = false;  // the one at path_ is of this bake, or what it went on from
  bool saved_end_ = false;
};

}  // namespace kiln
