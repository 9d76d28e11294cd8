// `--observer`: stands between a shot and its outputs, and gives them what one body sees when light is slow.
#pragma once

#include "io/export/loop/frame_spool.h"
#include "io/export/observer/sight.h"

namespace kiln {

// The number of views and the division of meshes depend on the whole shot, so frames wait beside `output`, and views
// are passed on only by `finish`.
class ObserverSink : public FrameSink {
 public:
  using Progress = std::function<void(double share, double frame)>;

  // `frames` are those of the observer's that are wanted, if not all.
  ObserverSink(std::vector<std::unique_ptr<ViewSink>> sinks, const AtomicFile& output, ExportOptions options,
               std::optional<FrameRange> frames, Progress progress)
      : sinks_(std::move(sinks)),
        output_(output),
        options_(std::move(options)),
        frames_(frames),
        progress_(std::move(progress)) {}

  void begin(const Shot& shot) override;
  void add(const Frame& frame) override;
  void finish() override;

 private:
  Timing observer_timing() const;
  void make_sights();
  void take_frame();
  View view_from(const Eye& eye, const SampleTime& when) const;

  std::vector<std::unique_ptr<ViewSink>> sinks_;
  const AtomicFile& output_;
  ExportOptions options_;
  std::optional<FrameRange> frames_;
  Progress progress_;

  LightPace pace_;
  std::unique_ptr<FrameSpool> spool_;
  std::unique_ptr<DeformableRecorder> deformables_;
  std::unique_ptr<ViewSurvey> survey_;
  ViewShot seen_;
  std::unique_ptr<SightSetting> setting_;
  std::vector<std::unique_ptr<Sight>> sights_;
  std::int64_t taken_ = 0;
};

}  // namespace kiln
