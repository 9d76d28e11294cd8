// From the names of outputs to the sinks that write them.
#pragma once

#include "core/frame/turn_watch.h"
#include "io/check/outcomes.h"
#include "io/export/format_options.h"
#include "io/export/loop/loop_seam.h"
#include "io/jobs/listener.h"
#include "io/platform/atomic_file.h"

namespace kiln {

struct OutputOptions {
  std::vector<std::filesystem::path> files;  // of frames, in the formats that their extensions name
  std::optional<std::filesystem::path> events, joint_loads;
  FormatSettings settings;
  SettledScene settled;
  bool forces = false;  // a bake records them, for its caches and previews

  bool names_a_file() const { return !files.empty() || events || joint_loads; }
  bool observes() const { return export_options(settings).observer.has_value(); }
  bool loops() const { return export_options(settings).loop.has_value(); }
};

// Warns of each setting that affects none of the files. Throws InputError for one that is wrong.
ExportOptions checked_export_options(const OutputOptions& options, Listener& listener);

class LoopSink;

// Hands each frame to many sinks, with the warnings of a TurnWatch added. Those that it opens get any loop or
// observer's view instead.
class OutputSinks : public FrameSink {
 public:
  explicit OutputSinks(Listener& listener) : listener_(listener) {}

  // Opens the outputs at once, so that a bad name is refused before any work is done. An observer's view needs
  // the whole shot however little of it is written, so `seen_frames` narrows that.
  void open(const OutputOptions& options, OutputFiles& files, std::optional<FrameRange> seen_frames = {});

  // These must outlive the last frame.
  void attach(FrameSink& sink) { sinks_.push_back(&sink); }
  void attach(OutcomeWatch& outcomes) { outcomes_ = &outcomes; }

  void begin(const Shot& shot) override;
  void add(const Frame& frame) override;
  void finish() override;

  const std::vector<Warning>& warnings() const { return turn_watch_->warnings(); }
  std::optional<LoopSeam> seam() const;  // of a loop, once it has finished

 private:
  void open_views(const OutputOptions& options, const ExportOptions& shared, std::optional<FrameRange> frames);

  Listener& listener_;
  std::vector<std::filesystem::path> paths_;  // of the outputs that may not hold all of a frame
  std::vector<std::unique_ptr<FrameSink>> opened_;
  std::vector<FrameSink*> sinks_;
  const LoopSink* loop_ = nullptr;  // one of those opened
  OutcomeWatch* outcomes_ = nullptr;
  const Shot* shot_ = nullptr;
  std::optional<TurnWatch> turn_watch_;
};

// Puts the files in place, and tells the listener of each.
void commit_outputs(OutputFiles& files, Listener& listener);

}  // namespace kiln
