// `--loop`: stands between a shot and its outputs, and gives them the loop instead.
#pragma once

#include "io/export/loop/frame_mixer.h"
#include "io/export/loop/frame_spool.h"

namespace kiln {

// The loop begins with the shot's end, so frames wait beside `output` and are passed on only by `finish`.
class LoopSink : public FrameSink {
 public:
  LoopSink(std::vector<FrameSink*> sinks, const AtomicFile& output, double seconds, Warn warn)
      : sinks_(std::move(sinks)), output_(output), seconds_(seconds), warn_(std::move(warn)) {}

  void begin(const Shot& shot) override;
  void add(const Frame& frame) override;
  void finish() override;

  const LoopSeam& seam() const { return mixer_->seam(); }  // once it has finished

 private:
  std::vector<FrameSink*> sinks_;
  const AtomicFile& output_;
  double seconds_;
  Warn warn_;
  LoopSpan span_;
  Shot looped_;
  std::unique_ptr<FrameSpool> head_, tail_;
  std::unique_ptr<FrameMixer> mixer_;
  std::int64_t added_ = 0;
};

}  // namespace kiln
